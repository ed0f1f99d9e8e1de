/** The row level of one partition, and which of its failed rows the table keeps. */
import { hash, randomUUID } from 'node:crypto';
import type { KeyRange } from '../../connectors/connector';
import { identityOf } from '../../core/plan/keys';
import { planComparison } from '../../core/plan/plan-comparison';
import type { Difference } from '../../core/run/difference';
import { bothSides } from '../../core/side';
import { checkRow, judgeRows, resultOf } from '../../core/workflow/levels/row-checks';
import type { LevelResult, RowCheck, RowResult } from '../../core/workflow/results';
import type { WorkflowObject } from '../../core/workflow/workflow';
import { executeRun } from '../run/execute';
import type { LocalLedger } from '../run/local-ledger';
import { Review } from '../run/review';
import { scanOf } from '../run/scan';
import type { SessionPool } from '../session-pool';
import { partsOf } from './partitions';
import type { TablePlan } from './table-plan';

export interface PartitionTask {
  object: WorkflowObject;
  plan: TablePlan;
  range: KeyRange;
  /** How many its table has kept so far. */
  failedRows: number;
}

export interface FailedRow extends Omit<RowCheck, 'partition'> {
  /** The same for all the repeats of a key, and in each partition that meets the row. */
  identity: string;
  difference: Difference;
}

export interface ComparedRows {
  rowsResult: LevelResult;
  /** More rows failed than it looked for. */
  capped: boolean;
  /** Read from the ledger, and absent when there are none. */
  failed?: AsyncIterable<FailedRow[]>;
}

/**
 * A run's scan and review of one slice. Differences are read again by key in the whole table,
 * so a row that lies in another partition on the other side shows as the mismatch that it is.
 */
export async function compareRows(
  pool: SessionPool,
  { object, plan: table, range }: PartitionTask,
  ledger: LocalLedger,
  signal: AbortSignal,
): Promise<ComparedRows> {
  const plan = planComparison(table.sides, { ...table.spec, options: ledger.options });
  const parts = partsOf(table, range);
  const reads = bothSides((side) => ({ ...plan.reads[side], part: parts[side] }));
  const scan = scanOf({ ...plan, reads }, table.strategy, pool);
  const review = new Review(plan, ledger);
  const identify = ({ type, locator }: Difference): string =>
    locator ? hash('sha256', `${type} ${identityOf(plan, locator)}`, 'base64url') : randomUUID();
  const repeats = new Map<string, RowResult>();

  await ledger.begin(undefined, [{ index: 0 }], []);
  let count = await executeRun(
    {
      time: { seconds: object.validation.maxRuntimeSeconds },
      plan: () => Promise.resolve([(stopped) => ledger.scanNext(scan, stopped)]),
      isScanned: () => ledger.isScanned(),
      conclude: (stopped) =>
        pool.use(stopped, async (access) => {
          const batches = await review.differences(access, await ledger.scanned(), stopped);
          let found = 0;
          for await (const entries of batches ?? []) {
            found += entries.length;
            for (const { difference } of entries.filter((one) => one.difference.type === 'DUPLICATE_KEY')) {
              const [identity, own] = [identify(difference), resultOf(difference, true)];
              repeats.set(identity, (repeats.get(identity) ?? own) === own ? own : 'DUPLICATE_BOTH_SIDES');
            }
          }
          return batches && found;
        }),
    },
    signal,
  );

  async function* failed(): AsyncGenerator<FailedRow[]> {
    for await (const entries of ledger.read()) {
      yield entries.slice(0, count).map(({ difference }) => {
        const identity = identify(difference);
        const result = repeats.get(identity) ?? resultOf(difference, review.notices.length === 0);
        return { identity, result, difference, ...checkRow(plan, difference) };
      });
      if ((count -= entries.length) <= 0) return;
    }
  }
  const { capped } = review;
  return { rowsResult: judgeRows(plan, capped || count > 0), capped, failed: count ? failed() : undefined };
}

/**
 * Passes on the rows that the table has room for, and adds them to `known`, which holds the identities of those that it has.
 * `stops` says that no more of its partitions are to start.
 */
export async function keepFailedRows(
  { object, plan }: PartitionTask,
  failed: AsyncIterable<FailedRow[]>,
  known: Set<string>,
  keep: (rows: FailedRow[], differences: Difference[]) => unknown,
): Promise<{ dropped: boolean; stops: boolean }> {
  const most = plan.spec.options.maxEmittedDifferences ?? Infinity;
  const own = new Set<string>();
  let dropped = false;
  for await (const batch of failed) {
    const rows: FailedRow[] = [];
    for (const row of batch) {
      if (known.has(row.identity)) continue;
      if ((dropped = known.size >= most)) continue;
      for (const set of [known, own]) set.add(row.identity);
      rows.push(row);
    }
    const differences = batch.filter(({ identity }) => own.has(identity)).map((row) => row.difference);
    if (differences.length > 0) await keep(rows, differences);
  }
  return { dropped, stops: known.size >= most && object.validation.earlyStoppingForRowHashing };
}
