import { groupBy } from '../../core/group-by';
import type { Ending } from '../../core/scheduler/progress';
import { type AutomationKind, automationKinds } from '../../core/scheduler/views';
import { capitalize } from '../../core/wording';
import { endAlerts, endAlertsExcept, raiseAlert } from '../../operations/events/alerts';
import type { NewEvent } from '../../operations/events/raise';
import { titleOf } from '../../operations/scheduler/automation';
import { linkedSteps } from '../../operations/scheduler/firing';
import type { Automation, Firing, Transaction } from '../../store/client';

const KEPT_FIRINGS = 200;
const REQUEST_KEPT_MS = 86_400_000;

async function raiseFailure(
  transaction: Transaction,
  automation: Automation,
  firing: Firing,
  text: string,
  fatal: boolean,
): Promise<void> {
  const { id, name } = automation;
  const kind = automation.kind as AutomationKind;
  const { route, page } = automationKinds[kind];
  const starts = await transaction.firingStart.findMany({ where: { firingId: firing.id } });
  const failures = linkedSteps({ ...firing, starts })
    .flatMap(({ items }) => items)
    .filter(({ status }) => status === 'failed');
  // One event for each pipeline, so that a subscription to any of them hears of it.
  const byPipeline = groupBy(failures, (item) => item.pipelineId ?? null);
  await endAlertsExcept(transaction, id, [...byPipeline.keys()]);
  for (const [pipelineId, items] of byPipeline) {
    const failed = items.map(({ id, label, runId, link }) => ({ id, label, runId, link }));
    const event: NewEvent = {
      type: 'gluesync.validation.schedule-failed',
      source: `${route.replace('/api', '')}/${id}`,
      subject: firing.id,
      pipelineId,
      title: `${capitalize(`${fatal ? '' : 'a chained event of '}${titleOf(automation)}`)} failed on ${failed.map(({ label }) => label).join(', ')}`,
      message: text,
      link: `${page}?${kind}=${id}`,
      data: {
        kind,
        id,
        name,
        firingId: firing.id,
        firedAt: firing.firedAt.toISOString(),
        pipelineId,
        failed,
        errorMessage: text,
      },
    };
    await raiseAlert(transaction, event, { topic: id, part: pipelineId }, { says: [event.title, text] });
  }
}

/** Stores the result on the firing and on its automation, with the event that reports a failure. */
export async function endFiring(
  transaction: Transaction,
  firing: Firing,
  { status, message, warning }: Ending,
): Promise<void> {
  const { id, automationId, firedAt } = firing;
  const now = new Date();
  await transaction.firing.update({
    where: { id },
    data: { status, message, endedAt: now },
    select: { id: true },
  });
  if (automationId === null) {
    await transaction.firing.deleteMany({
      where: { automationId, endedAt: { lt: new Date(now.getTime() - REQUEST_KEPT_MS) } },
    });
    return;
  }

  const failed = status === 'failed';
  const result = failed
    ? { lastError: message, lastErrorAt: now }
    : { lastError: null, lastErrorAt: null, lastSuccessAt: firedAt };
  const automation = await transaction.automation.update({
    where: { id: automationId },
    data: { ...result, lastRunAt: firedAt, lastWarning: warning },
  });
  const text = failed ? message : warning;
  if (text) await raiseFailure(transaction, automation, firing, text, failed);
  else await endAlerts(transaction, { topic: automationId });
  await transaction.$executeRaw`
    DELETE FROM "Firing" WHERE id IN (
      SELECT id FROM "Firing" WHERE "automationId" = ${automationId} AND "endedAt" IS NOT NULL
      ORDER BY "firedAt" DESC OFFSET ${KEPT_FIRINGS})`;
}
