import { z } from 'zod';
import { findingSchema, uncheckedSchema } from '../structure/finding';
import { scopeSchema } from '../structure/scope';
import { givenOptionsSchema } from './saved-options';
import { suiteVerdicts } from './suite';
import { runStatuses, runSummarySchema } from './summary';

export const suiteBriefSchema = z
  .object({
    id: z.string(),
    pipelineId: z.string().nullable().describe('Null when it spans all pipelines'),
    signoff: z.boolean().describe("Whether it covers the source's every table, and the structure"),
    scope: scopeSchema.nullable().describe('What a sign-off was to cover'),
    options: givenOptionsSchema.nullable().describe('Those that a sign-off was started with'),
    status: z.enum(runStatuses),
    verdict: z
      .enum(suiteVerdicts)
      .nullable()
      .describe(
        'Null until it has ended. INCOMPLETE when something was not checked, only counted, or is out of date',
      ),
    errorCode: z.string().nullable(),
    errorMessage: z.string().nullable().describe('Why a sign-off could not survey the databases'),
    outdated: z.string().nullable().describe('What has happened since a sign-off that voids its result'),
    signedBy: z.string().nullable().describe('Who signed it off. Its verdict then stays as it was'),
    signedAt: z.string().nullable(),
    startedBy: z.string(),
    startedAt: z.string(),
    endedAt: z.string().nullable(),
  })
  .meta({ id: 'SuiteBrief' });
export type SuiteBrief = z.infer<typeof suiteBriefSchema>;

export const suiteSchema = suiteBriefSchema
  .extend({
    runs: z.array(runSummarySchema.extend({ table: z.string().describe("The source's table") })),
    findings: z
      .array(findingSchema)
      .describe("A sign-off's, in an order in which their statements can be run"),
    unchecked: z.array(uncheckedSchema).describe('What a sign-off could not read or check'),
    entityIdsWithoutRun: z
      .array(z.string())
      .describe('Their turn has not come, or another run of theirs was active'),
  })
  .meta({ id: 'Suite' });
