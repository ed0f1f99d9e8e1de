import { z } from 'zod';
import { nameSchema } from '../entity/definition';
import { differenceTypes } from '../run/difference';
import { noticeSchema } from '../run/notice';
import { MAX_DIFFERENCES } from '../run/options';

/** Without `allowMassDelete`, reconcile refuses to delete over half of the target when that is more than this. */
export const MASS_DELETE_ROWS = 100;

export const repairOptionsSchema = z.strictObject({
  columns: z
    .array(nameSchema)
    .min(1, 'must name at least one column')
    .max(2000)
    .nullish()
    .describe('Updates write only these'),
  dryRun: z.boolean().default(false).describe('Count the fixes and show their SQL, but write nothing'),
  deleteFilteredRows: z.boolean().default(false),
  writePredictedValues: z.boolean().default(false),
  allowMassDelete: z.boolean().default(false),
  allowCascade: z.boolean().default(false),
});

export type RepairOptions = z.infer<typeof repairOptionsSchema>;

export const selectionSchema = z.strictObject({
  reconcileAll: z.boolean().default(false),
  differenceIds: z.array(z.string().max(100)).max(MAX_DIFFERENCES).nullish(),
  differenceTypes: z
    .array(z.enum(differenceTypes))
    .min(1)
    .nullish()
    .describe('Narrows reconcileAll to these types'),
  exceptIds: z
    .array(z.string().max(100))
    .max(MAX_DIFFERENCES)
    .nullish()
    .describe('Differences that reconcileAll leaves alone'),
});

export type DifferenceSelection = z.infer<typeof selectionSchema>;
export type ReconcileRequest = Partial<RepairOptions & DifferenceSelection>;

export const reconciliationSchema = z
  .object({
    reconciliationId: z.string(),
    jobId: z.string().nullable(),
    status: z.enum(['PENDING', 'RUNNING', 'COMPLETED', 'FAILED']),
    dryRun: z.boolean(),
    selectedCount: z.number(),
    insertedCount: z.number(),
    updatedCount: z.number(),
    deletedCount: z.number(),
    skippedCount: z.number(),
    resolvedCount: z.number().describe('Differences that no longer held, and were dropped without a write'),
    skipped: z.array(z.object({ differenceId: z.string(), reason: z.string() })),
    notices: z.array(noticeSchema),
    sql: z.array(z.string()).describe('For a dry run: the first statements that would be run'),
    errorCode: z.string().nullable(),
    errorMessage: z.string().nullable(),
    startedBy: z.string(),
    startedAt: z.string(),
    endedAt: z.string().nullable(),
  })
  .meta({ id: 'Reconciliation' });

export type ReconciliationView = z.infer<typeof reconciliationSchema>;
