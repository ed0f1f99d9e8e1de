import type { Session } from '../../connectors/connector';
import { narrowKeyNotices } from '../../core/plan/narrow-keys';
import { planComparison } from '../../core/plan/plan-comparison';
import { blankOutcome, countedOutcome, scannedOutcome } from '../../core/run/outcome';
import type { Outcome, Phase } from '../../core/run/summary';
import { awaitBoth, type Both, sides } from '../../core/side';
import { type Databases, withDatabases } from '../databases';
import { type Job, prepareSides } from '../prepare';
import { measureStrategy } from './choose-strategy';
import { whyNoDigest } from './digest-range';
import { explain } from './explain';
import { readsWhole, withKeptRows } from './kept-rows';
import type { Ledger, Work } from './ledger';
import { divideTable } from './ranges';
import { caveatNotices, readNotices } from './read-notices';
import { reverify } from './reverify';
import { fingerprintOf, requireSamePlan, reviewColumns } from './same-columns';
import { identify, requireSameTables, requireUnchanged, withIdentities } from './same-tables';
import { scanSlices, type Threads } from './scan-slices';
import { withTimeLimit } from './time-limit';

/** The first sessions serve later steps only this long: a server may drop one that has been idle for a second. */
const REUSE_MS = 900;

/**
 * Runs one comparison to its verdict, keeping differences in `ledger`. It throws when there is
 * no verdict: `QUERY_TIMEOUT` past the time limit, or the reason of `signal` when that aborts.
 */
export function compareTables(job: Job, ledger: Ledger, signal: AbortSignal): Promise<Outcome> {
  return withTimeLimit({ seconds: job.spec.options.maxRuntimeSeconds }, signal, (stopped) =>
    withDatabases(job.ends, stopped, (databases) => compare(databases, job, ledger, stopped)),
  );
}

async function compare(
  databases: Databases,
  job: Job,
  ledger: Ledger,
  signal: AbortSignal,
): Promise<Outcome> {
  const { spec, ends } = job;
  const { options } = spec;
  const outcome = blankOutcome(spec);
  let estimatedRows: number | null = null;
  const enter = (phase: Phase): void => ledger.report({ phase, outcome, estimatedRows });

  enter('PLANNING');
  const reuseUntil = performance.now() + REUSE_MS;
  const sessions = await databases.readBoth();
  const prepared = await prepareSides(databases, sessions, job);
  const count = (from = sessions): Promise<{ source: number; target: number }> =>
    awaitBoth((side) => from[side].count(prepared[side].table, prepared[side].where));
  async function renewed(ended = false): Promise<Both<Session>> {
    if (!ended && performance.now() < reuseUntil) return sessions;
    await Promise.all(sides.map((side) => sessions[side].close()));
    return databases.readBoth();
  }
  if (options.countOnly) {
    enter('COUNTING');
    const identities = await identify(prepared, sessions);
    const counted = countedOutcome(spec, await count());
    await requireUnchanged(databases, await renewed(), job, { sides: prepared, identities });
    return { ...counted, notices: [...counted.notices, ...caveatNotices(prepared)] };
  }

  const plan = planComparison(prepared, spec);
  const { epochs = [] } = plan.layout;
  const noDigest = whyNoDigest(plan, databases);
  outcome.layout = plan.layout;
  outcome.scope.uncomparedColumns = plan.uncomparedColumns;
  outcome.notices = [...plan.notices, ...narrowKeyNotices(plan), ...readNotices(plan, sessions)];
  if (noDigest && options.strategy === 'DIGEST')
    outcome.notices.push({
      code: 'DIGEST_NOT_USED',
      detail: `Rows were streamed, not hashed, because ${noDigest}.`,
    });
  enter('PLANNING');

  const work = await ledger.begin(async () => ({
    strategy: noDigest
      ? 'STREAM'
      : options.strategy === 'AUTO'
        ? await measureStrategy(plan, sessions)
        : options.strategy,
    ...(await withIdentities(plan.reads, sessions, await divideTable(plan, sessions))),
    fingerprint: fingerprintOf(plan),
    epochs,
    initial: plan.schemaDifferences,
  }));
  const { strategy, fingerprint } = work;
  requireSamePlan(plan, fingerprint);
  estimatedRows = work.estimatedRows;
  outcome.strategyUsed = strategy;

  enter('SCANNING');
  let scanned;
  while (!scanned) {
    const lent = performance.now() < reuseUntil ? sessions : undefined;
    await scanSlices({ plan, ends, strategy, ledger, signal, lent }, threadsOf(job, prepared));
    scanned = await ledger.awaitScan();
  }
  const { tally, capped } = scanned;

  const fresh = await renewed(capped);
  const late = reviewColumns(
    plan,
    planComparison(await prepareSides(databases, fresh, { ...job, epochs }), spec),
    fresh,
  );
  outcome.notices.push(...late);
  outcome.scope.uncomparedColumns = [...plan.uncomparedColumns, ...late.map(({ column }) => column)];
  await requireSameTables(plan.reads, fresh, work.identities);
  const totals = capped ? await count(fresh) : tally.rows;
  const mayChange = sides.some((side) => !readsWhole(plan, side));
  if ((options.reverifyDifferences || options.settleSeconds > 0) && plan.keyParts.length > 0 && mayChange) {
    enter('REVERIFYING');
    const notices = await withKeptRows(plan, fresh, ledger, (reading) =>
      reverify(plan, reading, ledger, signal, () => enter('SETTLING')),
    );
    outcome.notices.push(...notices);
  }
  const counted = await ledger.totals();
  // A difference may have gone only because another table was read.
  if (counted.discarded > 0) await requireSameTables(plan.reads, fresh, work.identities);
  if (counted.counters.totalDifferences > 0)
    await ledger.explain((recorded) => explain({ plan, ends, sessions: fresh, totals, signal }, recorded));
  return scannedOutcome(outcome, plan, { tally, totals, capped, ...counted });
}

/** Scans slices of a run that another process leads. */
export function helpCompare(
  job: Job,
  work: Pick<Work, 'strategy' | 'fingerprint' | 'epochs'>,
  ledger: Ledger,
  signal: AbortSignal,
): Promise<void> {
  return withDatabases(job.ends, signal, async (databases) => {
    const prepared = await prepareSides(databases, await databases.readBoth(), {
      ...job,
      epochs: work.epochs,
    });
    const plan = planComparison(prepared, job.spec);
    requireSamePlan(plan, work.fingerprint);
    await databases.close();
    await scanSlices(
      { plan, ends: job.ends, strategy: work.strategy, ledger, signal },
      threadsOf(job, prepared),
    );
  });
}

function threadsOf({ threadEntry: entry, spec }: Job, prepared: Threads['sides']): Threads | undefined {
  return entry === undefined ? undefined : { entry, spec, sides: prepared };
}
