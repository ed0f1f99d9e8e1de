import type { Column, TableShape } from '../../core/table';
import { createCatalog as createBaseCatalog } from '../mysql/catalog';
import type { MysqlLink } from '../mysql/link';
import { about } from '../mysql/names';
import type { WriteCatalog } from '../shared/link';
import { dialect } from './dialect';

/**
 * JSON is LONGTEXT with a `json_valid` check. The catalog shows checks only to some accounts, and none for a view,
 * but the columns of any result say which they are.
 */
async function withJson(link: MysqlLink, table: TableShape): Promise<TableShape> {
  const long = table.columns.filter(({ storage }) => storage.base === 'longtext');
  if (long.length === 0) return table;
  const names = long.map(({ name }) => dialect.quote(name)).join(', ');
  const [, fields] = await link.query(`SELECT ${names} FROM ${dialect.table(table)} LIMIT 0`);
  const json = long.filter((_, index) => fields[index]?.extendedFormat === 'json');
  const retype = (column: Column): Column =>
    json.includes(column)
      ? { ...column, nativeType: 'json', type: { kind: 'json' }, storage: { base: 'json' } }
      : column;
  return { ...table, columns: table.columns.map(retype) };
}

/** A system-versioned table adds the end of a row's life to each unique key. Among current rows it is always the same. */
async function withoutRowEnd(link: MysqlLink, table: TableShape): Promise<TableShape> {
  if (!table.columns.some(({ generated }) => generated)) return table;
  const [end] = await link.all<{ name: string }>(
    `SELECT COLUMN_NAME AS name FROM information_schema.COLUMNS WHERE ${about(table)} AND GENERATION_EXPRESSION = 'ROW END'`,
  );
  const trim = (names: string[]): string[] =>
    names.length > 1 && names.at(-1) === end?.name ? names.slice(0, -1) : names;
  return {
    ...table,
    primaryKey: trim(table.primaryKey),
    indexes: table.indexes.map((index) => {
      const columns = trim(index.columns);
      return { ...index, columns, orderedColumns: Math.min(index.orderedColumns, columns.length) };
    }),
  };
}

/** A compressed column's type ends in a comment that says so. */
function withPlainType(column: Column): Column {
  return { ...column, nativeType: column.nativeType.replace(/ \/\*M?!\d+ COMPRESSED\*\/$/, '') };
}

export function createCatalog(link: MysqlLink, label: string): WriteCatalog {
  const base = createBaseCatalog(link, label);
  return {
    ...base,
    async describeTable(entry) {
      const table = await base.describeTable(entry);
      const typed = await withJson(link, { ...table, columns: table.columns.map(withPlainType) });
      return withoutRowEnd(link, typed);
    },
  };
}
