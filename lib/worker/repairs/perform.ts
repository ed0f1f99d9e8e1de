import { at } from '../../core/at';
import { groupBy } from '../../core/group-by';
import type { Journal, TableResult } from '../../engine/repair/journal';
import { sightNamesakes } from '../../operations/access/places';
import { frozenJobOf, type ReconciliationResult } from '../../operations/reconciliations/reconciliation';
import { writtenTarget } from '../../operations/reconciliations/undo';
import type { Reconciliation } from '../../store/client';
import type { Claim, Later } from '../claim';
import { Stopper } from './stopper';
import { StoreJournal, type Task } from './store-journal';

type Engine<Work> = (
  tables: Work[],
  journalOf: (index: number) => Journal,
  signal: AbortSignal,
) => Promise<TableResult[]>;

/** Does all the tables of a job together, and gives each one's result by its row's id. */
export async function perform<Work extends object>(
  rows: Reconciliation[],
  taskOf: (row: Reconciliation) => Task<Work>,
  engine: Engine<Work>,
  claim: Claim,
): Promise<Map<string, ReconciliationResult> | Later> {
  const stopper = new Stopper(claim, at(rows, 0).cancelledBy);
  const signal = AbortSignal.any([claim.signal, stopper.stopped]);
  const tables = rows.map((row) => {
    const task = taskOf(row);
    return { row, frozen: frozenJobOf(row), task, journal: new StoreJournal(row, task, stopper) };
  });

  async function writeAll(): Promise<Map<string, ReconciliationResult> | Later> {
    const ready = [];
    let seconds = Infinity;
    for (const table of tables) {
      const work = await table.task.prepare(table.journal, signal);
      if (work && 'seconds' in work) seconds = Math.min(seconds, work.seconds);
      else if (work) ready.push({ ...table, work });
    }
    if (seconds < Infinity) return { seconds };

    const results = new Map<string, ReconciliationResult>();
    // A suite of every pipeline has several targets.
    for (const some of groupBy(ready, ({ frozen }) => JSON.stringify(frozen.ends)).values()) {
      const { row: first, frozen } = at(some, 0);
      // Its writes outdate the verdicts of whatever reads the table, by any address.
      if (!first.dryRun) await sightNamesakes(frozen.ends.target.location);
      const works = some.map(({ work }) => work);
      for (const { index, ...result } of await engine(works, (place) => at(some, place).journal, signal))
        results.set(at(some, index).row.id, { ...result, place: results.size });
    }
    for (const { row, task, journal } of tables)
      results.set(row.id, await task.finish(results.get(row.id) ?? { notices: [], sql: [] }, journal));
    return results;
  }

  try {
    return await writeAll().finally(() => Promise.all(tables.map(({ journal }) => journal.drain())));
  } catch (error) {
    // A cancel may have cut a commit short. If the target cannot say whether it landed, it stays in doubt.
    for (const { frozen, journal } of error === stopper.stopped.reason ? tables : [])
      await writtenTarget(frozen)
        .then((target) => journal.recover(target, frozen.layout))
        .catch(() => undefined);
    throw error;
  }
}
