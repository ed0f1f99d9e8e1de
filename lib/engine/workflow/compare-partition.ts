import type { KeyRange } from '../../connectors/connector';
import { emptyTally, type Tally } from '../../core/compare/tally';
import type { Plan } from '../../core/plan/plan';
import type { Difference } from '../../core/run/difference';
import { bothSides } from '../../core/side';
import { type FailedRow, failedRowsOf } from '../../core/workflow/levels/row-checks';
import { DigestScore, digestRange } from '../compare/digest-range';
import { LocalLedger } from '../compare/local-ledger';
import { splitsIntoRanges } from '../compare/ranges';
import { reverify } from '../compare/reverify';
import { type Lane, streamRange } from '../compare/stream-range';
import { throttleTo } from '../compare/throttle';
import { partsOf } from './partitions';
import type { Access, TablePlan } from './table-plan';

export interface ComparedPartition {
  failed: FailedRow[];
  tally: Tally;
  /** It stopped at its limit, before the end of its rows. */
  capped: boolean;
}

async function* differencesIn(
  lane: Lane,
  strategy: TablePlan['strategy'],
  tally: Tally,
): AsyncGenerator<Difference> {
  if (strategy === 'STREAM') return yield* streamRange(lane, undefined, tally);
  const score = new DigestScore();
  for (const keys of splitsIntoRanges(lane.plan) ? (['null', {}] as const) : [undefined])
    yield* digestRange(lane, keys, tally, score);
}

/**
 * The row level of one partition. Differences are read again by key in the whole table, so a row
 * that lies in another partition on the other side shows as the mismatch that it is.
 */
export async function comparePartition(
  access: Access,
  table: TablePlan,
  whole: Plan,
  range: KeyRange,
  limit: number,
  signal: AbortSignal,
): Promise<ComparedPartition> {
  const parts = partsOf(table, range);
  const plan = { ...whole, reads: bothSides((side) => ({ ...whole.reads[side], part: parts[side] })) };
  const lane = {
    plan,
    sessions: access.sessions,
    throttles: bothSides(() => throttleTo(null, signal)),
    signal,
  };
  const tally = emptyTally();
  const found: Difference[] = [];
  for await (const difference of differencesIn(lane, table.strategy, tally))
    if (found.push(difference) > limit) break;
  const capped = found.length > limit;
  // Leaving a scan early ends its sessions.
  if (capped) access.sessions = await access.databases.readBoth();
  if (found.length === 0 || plan.keyParts.length === 0)
    return { failed: failedRowsOf(plan, found.slice(0, limit), true), tally, capped };

  const ledger = new LocalLedger({ ...plan.options, maxEmittedDifferences: limit });
  try {
    await ledger.record({ index: 0 }, found.splice(0));
    const doubts = await reverify(whole, access.sessions, ledger, signal, () => undefined);
    return { failed: failedRowsOf(plan, ledger.differences(), doubts.length === 0), tally, capped };
  } finally {
    ledger.close();
  }
}
