import type { Documents, Session } from '../../connectors/connector';
import { at } from '../../core/at';
import { RowproofError } from '../../core/errors';
import type { TableRead } from '../../core/plan/plan';
import { holds, type Images } from '../../core/reconcile/decide-undo';
import type { Layout } from '../../core/run/summary';
import { type Column, sameTable } from '../../core/table';
import type { Row } from '../../core/values/value';
import { type Database, withSession } from '../databases';
import { keyOfRow, KeySearch } from './fix-keys';
import type { WriteSet } from './journal';

export type WriteImages = Images & { id: string };

function changed(what: string): RowproofError {
  return new RowproofError('TABLE_CHANGED', `${what} since it was reconciled, so nothing more was written.`);
}

/** Reads the target table of a run as it is now, with no need of the source. */
export async function readOfTarget(session: Session, { tables, key, columns }: Layout): Promise<TableRead> {
  const { schema, name } = tables.target;
  const entry = await session.findTable(`${schema}.${name}`);
  if (!sameTable(entry, tables.target)) throw changed(`The table "${name}" has been renamed`);
  const described = await session.describeTable(entry);
  const { documents } = session;
  // A document's image is all that is restored. The run's fields find it, and name what has changed in it.
  const fieldNames = new Set([...key, ...columns].flatMap(({ target }) => target?.name ?? []));
  const asFields = (of: Documents): Column[] => Array.from(fieldNames, (name) => of.columnNamed(name));
  const { image } = described;
  const table = documents && image ? { ...described, columns: [...asFields(documents), image] } : described;
  const names = table.columns.map((column) => column.name);
  return {
    table,
    fields: table.columns.map((column) => ({ column })),
    key: key.map(({ target }) => placeOf(names, target?.name ?? '')),
  };
}

function placeOf(names: string[], name: string): number {
  if (!names.includes(name)) throw changed(`The column "${name}" has been dropped or renamed`);
  return names.indexOf(name);
}

/** Puts stored rows in the order of the table's present columns. */
export function imagesOf(
  { documents }: Session,
  read: TableRead,
  { columns, writes }: WriteSet,
): WriteImages[] {
  const names = read.fields.map(({ column }) => column.name);
  if (!documents) for (const name of columns) placeOf(names, name);
  const places = names.map((name) => columns.indexOf(name));
  const image = columns.lastIndexOf(read.table.image?.name ?? '');
  const arrange = (row: Row | null): Images['before'] =>
    row && (documents?.unpack(read, at(row, image)) ?? places.map((place) => row[place]));
  return writes.map(({ id, before, after }) => ({ id, before: arrange(before), after: arrange(after) }));
}

/** The key that a write left its row under or, for a delete, took it from. */
export function keyWritten(read: TableRead, { before, after }: Images): Row {
  return keyOfRow(read, after ?? before ?? []);
}

/** For each write, the rows now under its keys. There are two keys where it moved one. */
export async function rowsNow(session: Session, read: TableRead, images: Images[]): Promise<Row[][]> {
  const keys = images.flatMap((one) => [
    keyWritten(read, one),
    keyOfRow(read, one.before ?? one.after ?? []),
  ]);
  const rows = await new KeySearch(read, keys).rows(session);
  return images.map((_, index) => [...new Set([...at(rows, index * 2), ...at(rows, index * 2 + 1)])]);
}

/**
 * Whether a transaction was committed, when its worker died before it could say. Its rows landed
 * together or not at all, so those that nobody has changed since answer for the rest.
 */
export function hasLanded({ endpoint }: Database, layout: Layout, set: WriteSet): Promise<boolean> {
  return withSession(endpoint, 'Target', async (session) => {
    const read = await readOfTarget(session, layout);
    const images = imagesOf(session, read, set);
    const rows = await rowsNow(session, read, images);
    const count = (state: 'before' | 'after'): number =>
      images.filter((one, index) => holds(at(rows, index), one[state])).length;
    // Where only some may have landed, the batch is decided again, and its images are kept for undo.
    if (session.writer?.commitsRowByRow && count('before') > 0) return false;
    return count('after') > count('before');
  });
}
