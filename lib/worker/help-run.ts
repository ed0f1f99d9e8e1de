import { helpCompare } from '../engine/compare/compare-tables';
import { frozenOf, jobOf } from '../operations/runs/run';
import { fromJson, store } from '../store/client';
import { log } from '../store/log';
import { ShuttingDown, Superseded, withHeartbeat } from './heartbeat';
import { leading } from './lead-run';
import { StoreLedger } from './store-ledger';

/** Scans slices of a run that another worker leads. Whatever fails here, the leader scans itself, and reports. */
export async function helpRun(id: string, threadEntry: string, signal: AbortSignal): Promise<void> {
  // Holding on to the invitation leaves the others to workers that are free.
  if (leading.has(id)) return void (await leading.get(id));
  const run = await store().run.findUnique({ where: { id, status: 'RUNNING' } });
  if (
    !run?.work ||
    (await store().slice.count({ where: { runId: id, done: false, leaseUntil: null } })) === 0
  )
    return;
  const frozen = frozenOf(run);
  const { work } = run;
  const ledger = new StoreLedger(run, frozen.spec.options);
  const beat = async (): Promise<void> => {
    if ((await ledger.beat()).capped) throw new Superseded();
  };
  try {
    await withHeartbeat(signal, beat, async (stopped) =>
      helpCompare({ ...(await jobOf(frozen)), threadEntry }, fromJson(work), ledger, stopped),
    );
    log.info({ id }, 'Helped with a run');
  } catch (error) {
    if (!(error instanceof Superseded || error instanceof ShuttingDown))
      log.warn({ id }, 'Could not help with a run');
  } finally {
    await ledger.release();
  }
}
