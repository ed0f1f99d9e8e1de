import { tallySchema } from '../../core/compare/tally';
import { frozenWorkflowSchema } from '../../core/run/frozen';
import { countTables } from '../../core/workflow/levels/judge-table';
import {
  type Execution,
  executionSchema,
  type TableResult,
  tableResultSchema,
} from '../../core/workflow/results';
import { objectSchema } from '../../core/workflow/workflow';
import type { TablePlan } from '../../engine/workflow/table-plan';
import { store, type Transaction, type Workflow, type WorkflowTable } from '../../store/client';
import { documentIn, envelope } from '../../store/documents';
import { enqueue, type NewJob } from '../../store/jobs';
import { rangeSchema } from '../../store/run-documents';
import type { Editable } from '../edits/editable';
import { found } from '../inputs';
import { viewOf } from '../view';

/** The file may be megabytes long, and only its own route needs it. */
export const WITHOUT_FILE = { yaml: true, warnings: true } as const;
export type WorkflowHead = Omit<Workflow, keyof typeof WITHOUT_FILE>;

export const WITHOUT_DETAIL = { definition: true, plan: true, schemaChecks: true } as const;

export function enqueueTables(
  transaction: Transaction,
  { id: ownerId, affinity }: Pick<Workflow, 'id' | 'affinity'>,
  tables: { id: string }[],
): Promise<void> {
  const jobs = tables.map(({ id }): NewJob => ({ kind: 'table', subjectId: id, ownerId, affinity }));
  return enqueue(transaction, jobs);
}

export const frozenWorkflowOf = documentIn('Workflow', 'frozen', frozenWorkflowSchema);
export const objectOf = documentIn('WorkflowTable', 'definition', objectSchema);
export const rangeOf = documentIn('WorkflowPartition', 'range', rangeSchema);
export const partitionTally = documentIn('WorkflowPartition', 'tally', tallySchema.nullable());

const planSchema = envelope<TablePlan>('spec', 'sides', 'partitionColumns', 'rows', 'strategy', 'probes');
const storedPlan = documentIn('WorkflowTable', 'plan', planSchema.nullable());

export function planOf(table: Pick<WorkflowTable, 'plan'>): TablePlan | undefined {
  return storedPlan(table) ?? undefined;
}

export async function findWorkflow(id: string, client: Transaction = store()): Promise<WorkflowHead> {
  return found(await client.workflow.findUnique({ where: { id }, omit: WITHOUT_FILE }), 'workflow', id);
}

/** Every change to a workflow takes this lock after those of its jobs and before any other, so none can deadlock with another or miss its effect. */
export async function lockWorkflow(
  transaction: Transaction,
  id: string,
): Promise<Pick<Workflow, 'status' | 'paused'> | undefined> {
  const [locked] = await transaction.$queryRaw<Pick<Workflow, 'status' | 'paused'>[]>`
    SELECT status, paused FROM "Workflow" WHERE id = ${id} FOR NO KEY UPDATE`;
  return locked;
}

type Totals = Pick<Execution, 'counts' | 'toleratedValues'>;

export async function countsOf(client: Transaction, ids: string[]): Promise<(id: string) => Totals> {
  const groups = await client.workflowTable.groupBy({
    by: ['workflowId', 'state', 'overall', 'errorCode'],
    where: { workflowId: { in: ids } },
    _count: true,
    _sum: { toleratedValues: true },
  });
  return (id) => {
    const own = groups.filter(({ workflowId }) => workflowId === id);
    return {
      counts: countTables(own.map((group) => ({ ...group, count: group._count }))),
      toleratedValues: own.reduce((sum, group) => sum + (group._sum.toleratedValues ?? 0), 0),
    };
  };
}

export function editableWorkflow({ id, name }: WorkflowHead): Editable {
  return { key: id, fields: { name } };
}

export function toExecution(workflow: WorkflowHead, totals: Totals): Execution {
  const { source, target } = frozenWorkflowOf(workflow).ends;
  return viewOf(executionSchema, {
    ...workflow,
    ...totals,
    sourceName: source.name,
    targetName: target.name,
  });
}

export function toTableResult(
  table: Omit<WorkflowTable, keyof typeof WITHOUT_DETAIL>,
  message: (text: string) => string,
): TableResult {
  const { total, validated } = table;
  return viewOf(tableResultSchema, {
    ...table,
    schema: table.schemaResult,
    metrics: table.metricsResult,
    rows: table.rowsResult,
    partitions: { total, validated, notValidated: total - validated },
    error: table.error && message(table.error),
    runId: table.state === 'DONE' ? table.runId : null,
  });
}
