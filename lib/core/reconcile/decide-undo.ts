import type { TableRead } from '../plan/plan';
import { isNull, type Row, sameValue, type Value } from '../values/value';
import { quoteAll } from '../wording';
import { type Decision, type Fix, skip } from './decide-fix';

/** A whole target row, or null for none. It has no value for a column that was added later. */
export type Image = Partial<Row> | null;

export interface Images {
  before: Image;
  after: Image;
}

function departs(held: Value | undefined, wanted: Value | undefined): boolean {
  return held !== undefined && wanted !== undefined && !sameValue(held, wanted);
}

/** Whether the rows under a key are exactly the image. */
export function holds(rows: readonly Row[], image: Image): boolean {
  const [row, twin] = rows;
  if (!image || !row) return !image && !row;
  return !twin && !row.some((value, index) => departs(value, image[index]));
}

/** The names of the columns in which a row is not the image. */
export function departures({ fields }: TableRead, row: Row, image: Image): string[] {
  return fields.flatMap(({ column }, index) => (departs(row[index], image?.[index]) ? [column.name] : []));
}

/** What makes a row the image: an insert if there is no row, else an update. */
export function valuesToRestore(read: TableRead, row: Row | undefined, image: Image): Fix['values'] {
  return read.fields.flatMap(({ column }, index) => {
    const value = image?.[index];
    const needed = !row || (departs(row[index], value) && !column.insertOnly);
    return value && needed && !column.generated ? [[column, value] as const] : [];
  });
}

/** A write is reversed only while the target holds exactly what it left. */
export function decideUndo(read: TableRead, { before, after }: Images, rows: readonly Row[]): Decision {
  if (holds(rows, before)) return { action: 'resolved' };
  const [row] = rows;

  if (!holds(rows, after)) {
    if (!row) return skip('The row has changed since it was reconciled: it has been deleted.');
    if (!after || rows.length > 1)
      return skip('The key has changed since it was reconciled: another row has it now.');
    return skip(`The row has changed since it was reconciled, in ${quoteAll(departures(read, row, after))}.`);
  }
  if (!before) {
    return row?.some((value, index) => !after?.[index] && !isNull(value))
      ? skip('The row has changed since it was reconciled: it holds a value in a column that was added.')
      : { action: 'write', fix: { kind: 'delete', before: row, values: [], leftAlone: [] } };
  }
  const values = valuesToRestore(read, row, before);
  if (values.length === 0)
    return skip('The row differs from its before-image only in what the target computes.');
  return { action: 'write', fix: { kind: row ? 'update' : 'insert', before: row, values, leftAlone: [] } };
}
