import type { TableRead } from '../plan/plan';
import type { Column } from '../table';
import { isNull, type Row, sameValue } from '../values/value';
import type { Decision, Fix } from './decide-fix';

/** A whole target row, or null for none. It has no value for a column that was added later. */
export type Image = Partial<Row> | null;

export interface Images {
  before: Image;
  after: Image;
}

/** Whether the rows under a key are exactly the image. */
export function holds(rows: readonly Row[], image: Image): boolean {
  const [row, twin] = rows;
  if (!image || !row) return !image && !row;
  return !twin && row.every((value, index) => sameValue(value, image[index] ?? value));
}

/** The columns in which a row is not the image. */
export function departures({ fields }: TableRead, row: Row, image: Image): Column[] {
  return fields.flatMap(({ column }, index) => {
    const [held, wanted] = [row[index], image?.[index]];
    return held && wanted && !sameValue(held, wanted) ? [column] : [];
  });
}

/** What makes a row the image: an insert if there is no row, else an update. */
export function valuesToRestore(read: TableRead, row: Row | undefined, image: Image): Fix['values'] {
  const differing = row && departures(read, row, image);
  return read.fields.flatMap(({ column }, index) => {
    const value = image?.[index];
    const needed = !differing || (differing.includes(column) && !column.insertOnly);
    return value && needed && !column.generated ? [[column, value] as const] : [];
  });
}

/** A write is reversed only while the target holds exactly what it left. */
export function decideUndo(read: TableRead, { before, after }: Images, rows: readonly Row[]): Decision {
  if (holds(rows, before)) return { action: 'resolved' };
  const [row] = rows;
  const skip = (reason: string): Decision => ({ action: 'skip', reason });
  if (!holds(rows, after)) {
    if (!row) return skip('The row has changed since it was reconciled: it has been deleted.');
    if (!after || rows.length > 1)
      return skip('The key has changed since it was reconciled: another row has it now.');
    const names = departures(read, row, after).map(({ name }) => `"${name}"`);
    return skip(`The row has changed since it was reconciled, in ${names.join(', ')}.`);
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
