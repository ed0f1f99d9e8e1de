import { z } from 'zod';
import { keysOf } from '../keys-of';
import { runStatuses } from '../run/summary';
import { versionSchema } from '../version';
import { criterionLabels, resultLabels, rowResultLabels } from './verdict';
import { problemSchema } from './workflow';

/** `WARNING` is a pass. `NOT_VALIDATED` is not one: nothing was compared. */
export const levelResults = keysOf(resultLabels);
export type LevelResult = (typeof levelResults)[number];

export const checkResults = ['SUCCESS', 'WARNING', 'FAILURE'] as const;
export type CheckResult = (typeof checkResults)[number];

export const rowResults = keysOf(rowResultLabels);
export type RowResult = (typeof rowResults)[number];

export const tableStates = ['PENDING', 'RUNNING', 'DONE'] as const;

/** `UNCHANGED` since it last passed; `SKIPPED` by an early stop or a cancellation. */
export const partitionStates = ['PENDING', 'RUNNING', 'VALIDATED', 'UNCHANGED', 'SKIPPED', 'ERROR'] as const;
export type PartitionState = (typeof partitionStates)[number];

const level = z.enum(levelResults).nullable().describe('null when the level is off');
const toleratedValues = z
  .number()
  .describe('Values that the row level equates only through a rule or a narrower target');
const cellText = z.string().nullable();

export const tableResultSchema = z
  .object({
    position: z.number().describe("The entry's place in the workflow, from 0"),
    name: z.string().describe("The entry's fullyQualifiedName"),
    state: z.enum(tableStates).describe('The results are final only when it is DONE'),
    schema: level,
    metrics: level,
    rows: level,
    overall: z.enum(levelResults),
    partitions: z.object({ total: z.number(), validated: z.number(), notValidated: z.number() }),
    failedRows: z.number().describe('Row results stored for the table'),
    toleratedValues,
    error: z.string().nullable().describe('Why the table has no full verdict. Never a mismatch'),
    errorCode: z.string().nullable(),
    notes: z.array(z.string()).describe('How the table was validated, and what was left out'),
    runId: z.string().nullable().describe('The run that holds its row differences, once it is done'),
    startedAt: z.string().nullable(),
    endedAt: z.string().nullable(),
  })
  .meta({ id: 'WorkflowTable' });
export type TableResult = z.infer<typeof tableResultSchema>;

export const executionSchema = z
  .object({
    id: z.string(),
    name: z.string(),
    pipelineId: z.string(),
    savedWorkflowId: z.string().nullable(),
    sourceName: z.string(),
    targetName: z.string(),
    affinity: z.string().nullable(),
    status: z
      .enum(runStatuses)
      .describe('COMPLETED_WITH_WARNINGS when a table fails; FAILED when every table has an error'),
    paused: z.boolean(),
    counts: z
      .object({
        total: z.number(),
        passed: z.number(),
        failed: z.number(),
        errors: z.number(),
        unchanged: z.number(),
        open: z.number(),
      })
      .describe('Each table is counted once; one with an error is not among the failed'),
    toleratedValues,
    startedBy: z.string(),
    startedAt: z.string(),
    endedAt: z.string().nullable(),
  })
  .meta({ id: 'WorkflowSummary' });
export type Execution = z.infer<typeof executionSchema>;

export const workflowResultSchema = executionSchema
  .extend({
    warnings: z.array(problemSchema),
    tables: z.array(tableResultSchema),
    version: versionSchema,
  })
  .meta({ id: 'WorkflowResult' });
export type WorkflowResult = z.infer<typeof workflowResultSchema>;
/** What a workflow with no store has too. */
export type WorkflowReport = Omit<WorkflowResult, 'pipelineId' | 'version'>;

const check = {
  column: z.string().nullable().describe('null for the table as a whole'),
  source: cellText,
  target: cellText,
  result: z.enum(checkResults),
  detail: z.string().nullable(),
};

export const schemaCheckSchema = z.object({ criterion: z.enum(keysOf(criterionLabels)), ...check });
export type SchemaCheck = z.infer<typeof schemaCheckSchema>;

export const metricCheckSchema = z.object({ partition: z.number(), metric: z.string(), ...check });
export type MetricCheck = z.infer<typeof metricCheckSchema>;

export const rowCheckSchema = z.object({
  partition: z.number(),
  result: z.enum(rowResults),
  key: z.array(z.object({ column: z.string(), value: cellText })),
  cells: z.array(z.object({ column: z.string(), source: cellText, target: cellText })),
});
export type RowCheck = z.infer<typeof rowCheckSchema>;

export const partitionResultSchema = z.object({
  index: z.number(),
  range: z.string().describe('Its bounds in words'),
  state: z.enum(partitionStates),
  metrics: level,
  rows: level,
  sourceRows: z.number().nullable(),
  targetRows: z.number().nullable(),
  error: z.string().nullable(),
});

export const tableDetailSchema = tableResultSchema
  .extend({
    sourceTable: z.string().nullable().describe('null until the table is found'),
    targetTable: z.string().nullable(),
    objectType: z.enum(['TABLE', 'VIEW']).nullable(),
    indexColumns: z.array(z.string()),
    partitionColumns: z.array(z.string()),
    schemaChecks: z.array(schemaCheckSchema),
    partitionResults: z.array(partitionResultSchema),
    rowCounts: z.array(z.object({ result: z.enum(rowResults), count: z.number() })),
  })
  .meta({ id: 'WorkflowTableDetail' });
export type TableDetail = z.infer<typeof tableDetailSchema>;
