import type { Phase } from './summary';

export const phaseLabels: Record<Phase, string> = {
  QUEUED: 'Queued',
  PLANNING: 'Planning',
  COUNTING: 'Counting',
  SCANNING: 'Scanning',
  REVERIFYING: 'Re-verifying',
  SETTLING: 'Waiting for replication',
};

/** The estimate comes from statistics, so once it is passed there is no telling how long is left. */
export function rateOf(
  rows: number,
  estimatedRows: number | null,
  elapsedMs: number,
): { rowsPerSecond: number | null; secondsLeft: number | null } {
  if (rows <= 0 || elapsedMs <= 0) return { rowsPerSecond: null, secondsLeft: null };
  const rate = (rows / elapsedMs) * 1000;
  return {
    rowsPerSecond: Math.round(rate),
    secondsLeft:
      estimatedRows !== null && estimatedRows > rows ? Math.ceil((estimatedRows - rows) / rate) : null,
  };
}
