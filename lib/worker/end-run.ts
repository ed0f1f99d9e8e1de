import type { Outcome } from '../core/run/summary';
import { verdictOf } from '../core/run/verdict';
import { raiseRunEnded } from '../operations/events/run-events';
import { endsRefused, lensOfRun } from '../operations/runs/run';
import type { Transaction } from '../store/client';
import { saveFindings, type StoredFindings } from '../store/difference-groups';
import { countByColumn } from '../store/differences';
import { log } from '../store/log';
import { remember } from '../store/run-memory';
import { withOverlappingWrites } from './outdate-runs';

/** Sets a run's verdict, with its event, its causes and what later runs will need of it. */
export async function endRun(
  transaction: Transaction,
  id: string,
  reached: Outcome,
  findings?: StoredFindings,
  { withEvent = true } = {},
): Promise<void> {
  const outcome = await withOverlappingWrites(transaction, id, reached);
  const compared = outcome.status.startsWith('COMPLETED') && !outcome.scope.countOnly;
  const differs = compared && outcome.rowMismatchesCount > 0;
  const run = await transaction.run.update({
    where: { id },
    data: {
      status: outcome.status,
      outcome: JSON.stringify(outcome),
      byColumn: JSON.stringify(differs ? await countByColumn(transaction, id) : []),
      tone: verdictOf(outcome).tone,
      found: compared ? outcome.found.totalDifferences : null,
      refused: await endsRefused(transaction, id, outcome),
      endedAt: new Date(),
    },
  });
  if (withEvent) await raiseRunEnded(transaction, id);
  const { status, errorCode } = outcome;
  log.info({ id, entityId: run.entityId, status, errorCode, differences: run.found }, 'A run ended');
  // A run that timed out keeps its checkpoints, to be resumed.
  if (outcome.errorCode === 'QUERY_TIMEOUT') return;
  await transaction.slice.deleteMany({ where: { runId: id } });
  if (outcome.status === 'FAILED') await transaction.difference.deleteMany({ where: { runId: id } });
  if (!compared) return;
  if (findings) await saveFindings(transaction, id, findings);
  const { entityId } = run;
  if (entityId) await remember(transaction, { ...run, entityId }, lensOfRun(run), outcome.errorCode === null);
}
