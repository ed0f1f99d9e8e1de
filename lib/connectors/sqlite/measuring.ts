import type { Column } from '../../core/table';
import type { Guard, Measuring } from '../shared/measures';
import { dialect, isSpelled } from './dialect';

function term(ref: string, { shrink }: Guard): string {
  return shrink === 0 ? ref : `(${ref} * 1e-${shrink})`;
}

function oneSpelling(column: Column, ref: string): string {
  return isSpelled(column) ? dialect.searched(column, ref) : `${ref} COLLATE BINARY`;
}

export const measuring: Measuring = {
  // A statement holds the thread until it ends.
  atOnce: 8,
  extreme(which, column, ref) {
    if (column.type.kind === 'text' && !column.sortable) return undefined;
    return `${which}(${column.type.kind === 'timestamp' ? oneSpelling(column, ref) : `${ref} COLLATE BINARY`})`;
  },
  distinct: oneSpelling,
  // SUM is exact on integers and fails when they overflow; TOTAL works in floats.
  sum: (_, ref, guard) => `${guard.large ? 'TOTAL' : 'SUM'}(${term(ref, guard)})`,
  variance(_, ref, guard) {
    const gap = `((${term(ref, guard)} - (${guard.low})) * 1.0)`;
    return `MAX(0, AVG(${gap} * ${gap}) - AVG(${gap}) * AVG(${gap}))`;
  },
  trace: () => undefined,
};
