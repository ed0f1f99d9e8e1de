import { RowproofError } from '../../core/errors';
import type { Column, TableEntry, TableShape } from '../../core/table';
import { countOf } from '../../core/wording';
import type { SqlCatalog } from '../shared/link';
import { ROW_ID } from '../shared/rules/dataset-sql';
import { createCatalog } from '../sqlite/catalog';
import type { SqliteLink } from '../sqlite/link';
import { toColumn } from './cells';
import { SHOWN_SQL, type ShownUpload } from './tables';

const rowId: Column = {
  name: ROW_ID,
  nativeType: 'integer',
  type: { kind: 'integer' },
  nullable: false,
  sortable: true,
  storage: { rowid: 'yes' },
};

export function shownUploads(link: SqliteLink): ShownUpload[] {
  return JSON.parse(link.query<{ uploads: string }>(SHOWN_SQL)[0]?.uploads ?? '[]') as ShownUpload[];
}

/** Lists only the uploads, so a role under a policy reaches none of the tables beneath them. */
export function uploadsCatalog(link: SqliteLink, label: string): SqlCatalog {
  function describeTable(entry: TableEntry): TableShape {
    const upload = shownUploads(link).find(({ name }) => name === entry.name);
    const [held] = link.query<{ rows: number; revision: number }>(
      'SELECT rows, revision FROM rowproof_held WHERE contentId = ?',
      upload?.contentId ?? '',
    );
    if (!upload || !held)
      throw new RowproofError(
        'TABLE_NOT_FOUND',
        `${label}: the upload "${entry.label}" has just been replaced or deleted.`,
      );
    return {
      ...entry,
      columns: upload.layout.columns.map(toColumn),
      primaryKey: [],
      indexes: [],
      rowId,
      edition: { id: upload.contentId, revision: held.revision },
      estimatedRows: held.rows,
      estimatedRowBytes: null,
      traits: { readsWhole: true },
    };
  }
  const listTables = (): TableEntry[] =>
    shownUploads(link)
      .map(({ name }) => ({ schema: 'main', name, label: name, isView: false }))
      .sort((a, b) => a.name.localeCompare(b.name, 'en'));
  return {
    describeServer: async () => `Built in, with ${countOf(listTables().length, 'upload')}`,
    homeOf: createCatalog(link, label).homeOf,
    listTables: async () => listTables(),
    describeTable: async (entry) => describeTable(entry),
  };
}
