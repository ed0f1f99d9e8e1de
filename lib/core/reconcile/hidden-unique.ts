import type { TableRead } from '../plan/plan';
import type { Fix } from './decide-fix';
import { signatureOf } from './untangle';

/**
 * Columns in which these updates pass distinct values among themselves. When all of them are refused, the
 * likely cause is a unique index that the table's shape does not list: a partial one, or one on an expression.
 */
export function suspectedUnique(read: TableRead, fixes: readonly Fix[]): string[] {
  const listed = read.table.indexes
    .filter(({ unique, columns }) => unique && columns.length === 1)
    .flatMap(({ columns }) => columns);
  return read.fields.flatMap(({ column }, place) => {
    if (listed.includes(column.name)) return [];
    const moves = fixes.flatMap(({ before, values }) => {
      const value = values.find(([written]) => written === column)?.[1];
      const [from, to] = [signatureOf([before?.[place]]), signatureOf([value])];
      return from === undefined || to === undefined || from === to ? [] : [{ from, to }];
    });
    const taken = new Set(moves.map(({ to }) => to));
    return taken.size === moves.length && moves.some(({ from }) => taken.has(from)) ? [column.name] : [];
  });
}

export function assumeUnique(read: TableRead, column: string): TableRead {
  const index = { name: '', columns: [column], unique: true, orderedColumns: 0 };
  return { ...read, table: { ...read.table, indexes: [...read.table.indexes, index] } };
}
