import { z } from 'zod';
import { versionSchema } from '../version';
import { workflowResultSchema } from './results';

export const savedSummarySchema = z
  .object({
    id: z.string(),
    name: z.string(),
    pipelineId: z.string(),
    tableCount: z.number(),
    updatedBy: z.string(),
    createdAt: z.string(),
    updatedAt: z.string(),
  })
  .meta({ id: 'SavedWorkflowSummary' });
export type SavedSummary = z.infer<typeof savedSummarySchema>;

export const savedWorkflowSchema = savedSummarySchema
  .extend({ yaml: z.string(), version: versionSchema })
  .meta({ id: 'SavedWorkflow' });
export type SavedWorkflowView = z.infer<typeof savedWorkflowSchema>;

export const startedSchema = workflowResultSchema.pick({ id: true, warnings: true });
export type Started = z.infer<typeof startedSchema>;
