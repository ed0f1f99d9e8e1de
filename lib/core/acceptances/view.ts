import { z } from 'zod';
import { versionSchema } from '../version';
import { entrySchema } from './entry';
import { useStates } from './uses';

export const acceptanceViewSchema = z
  .object({
    id: z.string(),
    pipelineId: z.string(),
    ...entrySchema.shape,
    description: z.string().describe('What it accepts, in words'),
    acceptedBy: z.string().describe('Who last gave its reason or its last day'),
    acceptedAt: z.string(),
    tied: z.boolean().describe('For a row: whether a run has seen its values, to which it is then tied'),
    matched: z
      .number()
      .describe("How many things it covers, in the entities' last runs or the last sign-off"),
    state: z.enum(useStates).describe('UNUSED matches nothing'),
    version: versionSchema,
  })
  .meta({ id: 'Acceptance' });

export type AcceptanceView = z.infer<typeof acceptanceViewSchema>;
