import { randomUUID } from 'node:crypto';
import { setTimeout } from 'node:timers/promises';
import type { Findings } from '../core/causes/find-causes';
import { addTallies, emptyTally, placeOf, type Tally } from '../core/compare/tally';
import type { Counters, Difference } from '../core/run/difference';
import type { RunOptions } from '../core/run/options';
import {
  type Ledger,
  type Progress,
  type Recorded,
  sectionOf,
  type Slice,
  type Work,
} from '../engine/compare/ledger';
import { lensOfRun } from '../operations/runs/run';
import { fromJson, type Run, store, type Transaction } from '../store/client';
import type { StoredFindings } from '../store/difference-groups';
import { countDifferences, insertDifferences } from '../store/differences';
import { loadMarker, type Marker } from '../store/run-memory';
import { LEASE_SECONDS, Superseded } from './heartbeat';
import { Reviser } from './reviser';

type RunState = Pick<Run, 'work' | 'recorded' | 'capped' | 'discarded'>;

function readTally(stored: string | null): Tally {
  return { ...emptyTally(), ...(stored === null ? {} : fromJson<Tally>(stored)) };
}

/**
 * A run's ledger in the store, shared by every worker that takes part.
 *
 * Each write first locks the run's row and checks that the run is still this attempt's. So a
 * worker that was presumed dead, or whose run was cancelled, can change nothing.
 */
export class StoreLedger implements Ledger {
  progress: Progress | undefined;
  findings: StoredFindings | undefined;
  workers = 1;
  private marker: Promise<Marker | undefined> | undefined;
  private readonly reviser = new Reviser();
  private readonly holder = randomUUID();
  private readonly held = new Map<number, { tally: Tally; position: number }>();

  constructor(
    private readonly run: Run,
    private readonly options: RunOptions,
    private readonly onDivided: (slices: number) => Promise<void> = () => Promise.resolve(),
  ) {}

  locked<T>(change: (transaction: Transaction, state: RunState) => Promise<T>): Promise<T> {
    return store().$transaction(async (transaction) => {
      const [state] = await transaction.$queryRaw<RunState[]>`
        SELECT work, recorded, capped, discarded FROM "Run"
        WHERE id = ${this.run.id} AND attempt = ${this.run.attempt} AND status = 'RUNNING' FOR UPDATE`;
      if (!state) throw new Superseded();
      return change(transaction, state);
    });
  }

  async begin(divide: () => Promise<Work>): Promise<Omit<Work, 'slices' | 'initial'>> {
    const runId = this.run.id;
    let work = await this.locked((_, state) => Promise.resolve(state.work));
    if (work === null) {
      const { slices, initial, ...shared } = await divide();
      work = JSON.stringify(shared);
      const mark = initial.length > 0 ? await this.marking() : undefined;
      await this.locked(async (transaction) => {
        await transaction.slice.createMany({
          data: slices.map(({ index, keys }) => ({
            runId,
            index,
            keys: keys === undefined ? null : JSON.stringify(keys),
          })),
        });
        const placed = initial.map((difference, position) => ({
          id: randomUUID(),
          difference,
          ...mark?.(difference),
          position,
          section: sectionOf(difference, { index: 0 }, this.options),
        }));
        await insertDifferences(transaction, runId, null, placed);
        await transaction.run.update({
          where: { id: runId },
          data: { work, recorded: initial.length },
          select: { id: true },
        });
      });
    }
    await this.onDivided(await store().slice.count({ where: { runId, done: false } }));
    return fromJson(work);
  }

  claim(tally: Tally): Promise<Slice | undefined> {
    const runId = this.run.id;
    return this.locked(async (transaction, { capped }) => {
      if (capped) return undefined;
      const [slice] = await transaction.$queryRaw<{ index: number; keys: string | null; begun: boolean }[]>`
        UPDATE "Slice" s SET holder = ${this.holder}, tally = NULL, "leaseUntil" = now() + make_interval(secs => ${LEASE_SECONDS})
        FROM (
          SELECT index, holder FROM "Slice" WHERE "runId" = ${runId} AND NOT done AND COALESCE("leaseUntil" < now(), true) ORDER BY index LIMIT 1
        ) free
        WHERE s."runId" = ${runId} AND s.index = free.index RETURNING s.index, s.keys, free.holder IS NOT NULL AS begun`;
      if (!slice) return undefined;
      if (slice.begun) {
        const { count } = await transaction.difference.deleteMany({ where: { runId, slice: slice.index } });
        await transaction.run.update({
          where: { id: runId },
          data: { recorded: { decrement: count } },
          select: { id: true },
        });
      }
      this.held.set(slice.index, { tally, position: 0 });
      await this.countWorkers(transaction);
      return {
        index: slice.index,
        keys: slice.keys === null ? undefined : fromJson<Slice['keys']>(slice.keys),
      };
    });
  }

  async record(slice: Slice, differences: Difference[]): Promise<boolean> {
    const mark = await this.marking();
    return this.locked(async (transaction, state) => {
      const held = await this.save(transaction, slice.index, false);
      const kept = differences.slice(
        0,
        state.capped ? 0 : Math.max(0, this.options.maxEmittedDifferences - state.recorded),
      );
      const capped = kept.length < differences.length;
      const placed = kept.map((difference) => ({
        id: randomUUID(),
        difference,
        ...mark?.(difference),
        position: held.position++,
        section: sectionOf(difference, slice, this.options),
      }));
      await insertDifferences(transaction, this.run.id, slice.index, placed);
      this.reviser.remember(placed);
      await transaction.run.update({
        where: { id: this.run.id },
        data: { recorded: { increment: kept.length }, capped },
        select: { id: true },
      });
      return !capped;
    });
  }

  async finish({ index }: Slice): Promise<void> {
    await this.locked(async (transaction) => {
      await this.save(transaction, index, true);
      this.held.delete(index);
    });
  }

  async awaitScan(): Promise<{ tally: Tally; capped: boolean } | undefined> {
    const { tally, capped, open } = await this.beat();
    if (capped || open === 0) return { tally, capped };
    await setTimeout(100);
    return undefined;
  }

  /** Renews this worker's leases, and adds up what all workers have read. */
  beat(): Promise<RunState & { tally: Tally; open: number }> {
    return this.locked(async (transaction, state) => {
      for (const index of [...this.held.keys()]) await this.save(transaction, index, false);
      await this.countWorkers(transaction);
      const slices = await transaction.slice.findMany({
        where: { runId: this.run.id },
        select: { tally: true, done: true },
      });
      const tally = slices.map((slice) => readTally(slice.tally)).reduce(addTallies, emptyTally());
      return { ...state, tally, open: slices.filter(({ done }) => !done).length };
    });
  }

  /** Lets others take this worker's slices without waiting for their leases to end. */
  async release(): Promise<void> {
    this.held.clear();
    await store().slice.updateMany({
      where: { runId: this.run.id, holder: this.holder, done: false },
      data: { leaseUntil: null },
    });
  }

  revise(step: (differences: Difference[]) => Promise<(Difference | null)[]>): Promise<void> {
    return this.reviser.revise(this.run.id, step, (change) => this.locked(change));
  }

  totals(): Promise<{ counters: Counters; discarded: number }> {
    return this.locked(async (transaction, { discarded }) => ({
      counters: await countDifferences(transaction, this.run.id),
      discarded,
    }));
  }

  async explain(find: (recorded: Recorded) => Promise<Findings>): Promise<void> {
    const { id: runId } = this.run;
    const slices = await store().slice.findMany({
      where: { runId },
      select: { index: true, done: true, tally: true },
      orderBy: { index: 'asc' },
    });
    const extents = slices.map(({ tally, ...slice }) => ({ ...slice, keys: placeOf(readTally(tally)) }));
    this.findings = await this.reviser.explain(runId, extents, find);
  }

  report(progress: Progress): void {
    this.progress = progress;
  }

  /** Counts by leases renewed just now, so that a worker between two slices is in, and a dead one soon out. */
  private async countWorkers(transaction: Transaction): Promise<void> {
    if (this.options.maxRowsPerSecond === null) return;
    const [others] = await transaction.$queryRaw<{ count: number }[]>`
      SELECT count(DISTINCT holder)::int AS count FROM "Slice"
      WHERE "runId" = ${this.run.id} AND holder <> ${this.holder} AND "leaseUntil" > now() + make_interval(secs => ${LEASE_SECONDS - 2})`;
    this.workers = 1 + (others?.count ?? 0);
  }

  /** Earlier runs are read only once there is a difference to mark. */
  private marking(): Promise<Marker | undefined> {
    const { entityId } = this.run;
    return (this.marker ??= entityId
      ? loadMarker({ ...this.run, entityId }, lensOfRun(this.run))
      : Promise.resolve(undefined));
  }

  private async save(transaction: Transaction, index: number, done: boolean): Promise<{ position: number }> {
    const held = this.held.get(index);
    const saved = await transaction.$executeRaw`
      UPDATE "Slice" SET tally = ${JSON.stringify(held?.tally ?? null)}, done = ${done}, "leaseUntil" = now() + make_interval(secs => ${LEASE_SECONDS})
      WHERE "runId" = ${this.run.id} AND index = ${index} AND holder = ${this.holder}`;
    if (!held || saved === 0) throw new LeaseLost();
    return held;
  }
}

/** This worker was silent for so long that another took its slice. */
export class LeaseLost extends Error {}
