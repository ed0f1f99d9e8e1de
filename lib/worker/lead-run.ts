import { randomUUID } from 'node:crypto';
import { type Failure, isRowproofError } from '../core/errors';
import { failedOutcome } from '../core/run/outcome';
import { rateOf } from '../core/run/progress';
import type { Outcome, RunSummary } from '../core/run/summary';
import { compareTables } from '../engine/compare/compare-tables';
import type { Work } from '../engine/compare/ledger';
import { laneCount } from '../engine/compare/scan-slices';
import { raiseRunEnded } from '../operations/events/run-events';
import { frozenOf, jobOf, outcomeOf, RUN_GROUP, RUNS_AT_ONCE } from '../operations/runs/run';
import { fromJson, lockName, type Run, store } from '../store/client';
import { storeFull } from '../store/outage';
import { queue } from '../store/queue';
import { endDespiteFullDisk } from '../store/room';
import { endRun } from './end-run';
import { requeue } from './hand-over';
import { failureOf, ShuttingDown, Superseded, withHeartbeat } from './heartbeat';
import { LeaseLost, StoreLedger } from './store-ledger';

/** At most this many other workers are asked to help with one run. */
const MOST_HELPERS = 16;

/** The runs that this process leads, each with the promise of its end. */
export const leading = new Map<string, Promise<unknown>>();

/** The queue's own limit lets workers that fetch at the same moment pass it, so the runs are counted under a lock. */
function take(id: string): Promise<Run | 'full' | undefined> {
  return store().$transaction(async (transaction) => {
    await lockName(transaction, RUN_GROUP);
    // A workflow's runs have no entity, and a limit of their own.
    const running = await transaction.run.findMany({
      where: { status: 'RUNNING', entityId: { not: null } },
      select: { id: true },
    });
    const where = { id, status: { in: ['PENDING', 'RUNNING'] } };
    if (running.length >= RUNS_AT_ONCE && !running.some((run) => run.id === id))
      return (await transaction.run.count({ where })) > 0 ? 'full' : undefined;
    const data = { status: 'RUNNING', attempt: { increment: 1 } };
    return (await transaction.run.updateManyAndReturn({ where, data }))[0];
  });
}

/** Takes a run to its end. A run that a dead worker left goes on from its finished slices. */
export async function leadRun(id: string, threadEntry: string, signal: AbortSignal): Promise<void> {
  const run = await take(id);
  if (run === 'full') return requeue('runs', id, RUN_GROUP, 'early');
  if (!run) return;
  const led = lead(run, threadEntry, signal);
  leading.set(
    id,
    led.catch(() => undefined),
  );
  await led.finally(() => leading.delete(id));
}

async function lead(run: Run, threadEntry: string, signal: AbortSignal): Promise<void> {
  const frozen = frozenOf(run);
  const { options } = frozen.spec;
  const epochs = run.work === null ? undefined : fromJson<Work>(run.work).epochs;
  let invitations: string[] = [];
  const ledger = new StoreLedger(run, options, async (slices) => {
    if (slices <= laneCount(options)) return;
    invitations = Array.from({ length: Math.min(slices - 1, MOST_HELPERS) }, () => randomUUID());
    await (
      await queue()
    ).insert(
      'slices',
      invitations.map((id) => ({ id, data: { id: run.id } })),
    );
  });

  let scanStart: { at: number; rows: number } | undefined;
  async function soFar(): Promise<{ outcome: Outcome; progress: RunSummary['progress'] }> {
    const { tally } = await ledger.beat();
    const { phase = 'PLANNING', outcome = outcomeOf(run), estimatedRows = null } = ledger.progress ?? {};
    const rows = tally.rows.source;
    if (phase === 'SCANNING') scanStart ??= { at: Date.now(), rows };
    const rate =
      scanStart && phase === 'SCANNING'
        ? rateOf(
            rows - scanStart.rows,
            estimatedRows && estimatedRows - scanStart.rows,
            Date.now() - scanStart.at,
          )
        : rateOf(0, null, 0);
    return {
      outcome: { ...outcome, sourceRowsScanned: rows, targetRowsScanned: tally.rows.target },
      progress: { phase, estimatedRows, ...rate },
    };
  }
  async function beat(): Promise<void> {
    const { outcome, progress } = await soFar();
    const data = { outcome: JSON.stringify(outcome), progress: JSON.stringify(progress) };
    await store().run.updateMany({ where: { id: run.id, attempt: run.attempt, status: 'RUNNING' }, data });
  }

  try {
    const outcome = await withHeartbeat(signal, beat, async (stopped) =>
      compareTables({ ...(await jobOf(frozen)), threadEntry, epochs }, ledger, stopped),
    ).catch(async (error: unknown) => {
      if (
        error instanceof Superseded ||
        error instanceof ShuttingDown ||
        error instanceof LeaseLost ||
        (signal.aborted && !isRowproofError(error))
      )
        throw error;
      const failure = failureOf(error, run.id);
      // Counting the rows takes a write, for which a full disk may have no room.
      const reached = await soFar().catch(() => undefined);
      return failedOutcome(reached?.outcome ?? outcomeOf(run), failure);
    });
    // A run that fails stores nothing more, so it can end where its findings would not fit.
    const unfit = outcome.status === 'FAILED' ? outcome : failedOutcome(outcome, storeFull());
    await endDespiteFullDisk(
      (withEvent) =>
        ledger.locked((transaction) =>
          endRun(transaction, run.id, withEvent ? outcome : unfit, ledger.findings, { withEvent }),
        ),
      (transaction) => raiseRunEnded(transaction, run.id),
      signal,
    );
  } catch (error) {
    // Any other error sends the job back to the queue.
    if (!(error instanceof Superseded)) throw error;
  } finally {
    await ledger.release();
    if (invitations.length > 0) await (await queue()).cancel('slices', invitations);
  }
}

export function abandonRun(id: string, failure: Failure): Promise<void> {
  return store().$transaction(async (transaction) => {
    const [run] = await transaction.run.updateManyAndReturn({
      where: { id, status: { in: ['PENDING', 'RUNNING'] } },
      data: { attempt: { increment: 1 } },
    });
    if (run) await endRun(transaction, id, failedOutcome(outcomeOf(run), failure));
  });
}
