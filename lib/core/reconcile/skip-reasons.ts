import { formatCount } from '../wording';
import type { ReconciliationView } from './request';

const MOST_REASONS = 8;

/** The commonest reasons, then the rows that they leave out, so that the counts add up to all that were skipped. */
export function commonReasons({
  skipped,
  skippedCount,
}: Pick<ReconciliationView, 'skipped' | 'skippedCount'>): [reason: string, count: number][] {
  const counts = new Map<string, number>();
  for (const { reason } of skipped) counts.set(reason, (counts.get(reason) ?? 0) + 1);
  const sorted = [...counts].sort(([, a], [, b]) => b - a);
  const rest: typeof sorted = [
    ['Other reasons.', sorted.slice(MOST_REASONS).reduce((sum, [, count]) => sum + count, 0)],
    [
      `Not counted above, which covers only the first ${formatCount(skipped.length)} skipped rows.`,
      skippedCount - skipped.length,
    ],
  ];
  return [...sorted.slice(0, MOST_REASONS), ...rest.filter(([, count]) => count > 0)];
}
