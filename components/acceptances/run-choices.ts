import { createContext } from 'react';
import { causeLabels, type CauseView } from '@/lib/core/causes/cause';
import type { GridRow } from '../diff-grid/grid-row';
import type { Accepting, Choice } from './accept-dialog';

/** Given around a run, for a role that may accept. */
export const RunAccepting = createContext<(Accepting & { table: string }) | undefined>(undefined);

const TIED = 'It comes back if either side changes.';

/** Empty for a row that no key names. */
export function choicesOfRow({ id: differenceId, type, diffs, unfixable }: GridRow, table: string): Choice[] {
  const columns = [...diffs.keys()];
  const cells = columns.map((column) => ({
    label: `Only ${column} in this row`,
    hint: TIED,
    subject: { differenceId, column },
  }));
  const row = { label: 'This row', hint: TIED, subject: { differenceId } };
  return [
    ...(unfixable ? [] : [...(cells.length > 1 ? cells : []), row]),
    ...columns.map((column) => ({
      label: type === 'SCHEMA_MISMATCH' ? `The column ${column}` : `${column} in every row`,
      hint: 'Whatever it holds, now and later.',
      subject: { table, column },
    })),
  ];
}

/** What is unexplained cannot be accepted as a cause, since any damage would fit it. */
export function choicesOfCause(
  { cause, columns }: Pick<CauseView, 'cause' | 'columns'>,
  table: string,
): Choice[] {
  const [column] = columns.length === 1 ? columns : [];
  const ofCause = {
    label: `The cause “${causeLabels[cause]}” in ${column ?? table}`,
    hint: 'Every difference that a run explains so, now and later.',
    subject: { table, column, cause },
  };
  return cause === 'UNEXPLAINED' ? [] : [ofCause];
}
