import { isActive } from '../../core/run/summary';
import { describeCounts, workflowVerdict } from '../../core/workflow/verdict';
import type { Transaction } from '../../store/client';
import { raiseAlert, raiseClean } from '../events/alerts';
import { type NewEvent, raiseEvent } from '../events/raise';
import { countsOf, toExecution, WITHOUT_FILE } from './workflow';

/** Call it in the transaction that starts or ends a workflow. A table with no verdict makes it a failure. */
export async function raiseWorkflowEvent(transaction: Transaction, id: string): Promise<void> {
  const workflow = await transaction.workflow.findUniqueOrThrow({ where: { id }, omit: WITHOUT_FILE });
  const execution = toExecution(workflow, (await countsOf(transaction, [id]))(id));
  const { name, pipelineId, status, counts, toleratedValues, startedBy } = execution;
  const started = isActive(status);
  const ending = counts.errors > 0 ? 'failed' : counts.failed > 0 ? 'differences-found' : 'completed';
  const event: NewEvent = {
    type: `gluesync.validation.${started ? 'started' : ending}`,
    source: `/workflows/${id}`,
    subject: id,
    pipelineId,
    title: `${name}: ${started ? 'Workflow started' : workflowVerdict(execution).headline}`,
    message: started ? `Started by ${startedBy}.` : `Tables: ${describeCounts(execution)}.`,
    link: `/workflows/runs/${id}`,
    data: { workflowId: id, workflowName: name, pipelineId, status, tables: counts, toleratedValues },
  };
  if (started) return void (await raiseEvent(transaction, event));

  // One that was not saved is known by its text.
  const [file] = await transaction.$queryRaw<{ topic: string }[]>`
    SELECT coalesce("savedWorkflowId", concat("pipelineId", encode(sha256(convert_to(yaml, 'UTF8')), 'hex'))) AS topic
    FROM "Workflow" WHERE id = ${id}`;
  const subject = { topic: `/workflows/${file?.topic}` };
  if (ending === 'completed') return raiseClean(transaction, event, subject);
  const says = await transaction.workflowTable.findMany({
    where: { workflowId: id, overall: 'FAILURE' },
    select: { name: true, schemaResult: true, metricsResult: true, failedRows: true, errorCode: true },
    orderBy: { position: 'asc' },
  });
  await raiseAlert(transaction, event, subject, { says, differs: counts.failed > 0 });
}
