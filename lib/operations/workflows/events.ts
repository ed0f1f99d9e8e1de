import { isActive } from '../../core/run/summary';
import { describeCounts, workflowVerdict } from '../../core/workflow/verdict';
import type { Transaction } from '../../store/client';
import { raiseEvent } from '../events/raise';
import { countsOf, toExecution, WITHOUT_FILE } from './workflow';

/** Call it in the transaction that starts or ends a workflow. A table with no verdict makes it a failure. */
export async function raiseWorkflowEvent(transaction: Transaction, id: string): Promise<void> {
  const workflow = await transaction.workflow.findUniqueOrThrow({ where: { id }, omit: WITHOUT_FILE });
  const execution = toExecution(workflow, (await countsOf(transaction, [id]))(id));
  const { name, pipelineId, status, counts, toleratedValues, startedBy } = execution;
  const started = isActive(status);
  const ending = counts.errors > 0 ? 'failed' : counts.failed > 0 ? 'differences-found' : 'completed';
  await raiseEvent(transaction, {
    type: `gluesync.validation.${started ? 'started' : ending}`,
    source: `/workflows/${id}`,
    subject: id,
    pipelineId,
    title: `${name}: ${started ? 'Workflow started' : workflowVerdict(execution).headline}`,
    message: started ? `Started by ${startedBy}.` : `Tables: ${describeCounts(execution)}.`,
    link: `/workflows/runs/${id}`,
    data: { workflowId: id, workflowName: name, pipelineId, status, tables: counts, toleratedValues },
  });
}
