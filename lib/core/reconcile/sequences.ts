import type { Notice } from '../run/notice';

/** What an undo says of the sequences that its repair advanced. The repair's words name each, and say that it stays. */
export function keptSequences(ofRepair: readonly Notice[]): Notice[] {
  return ofRepair
    .filter(({ code }) => code === 'SEQUENCE_ADVANCED')
    .map(({ column, detail }) => ({
      code: 'SEQUENCE_KEPT',
      column,
      detail: `${detail} It may have given out values since.`,
    }));
}
