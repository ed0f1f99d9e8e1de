/** What the site keeps of a sign-off, besides its runs. */
import { z } from 'zod';
import { serverMarkSchema, serverRecordSchema } from '../evidence/servers';
import { frozenWorkflowSchema } from '../run/frozen';
import { optionsSchema } from '../run/options';
import { givenOptionsSchema } from '../run/saved-options';
import { bothSchema } from '../side';
import { findingSchema, uncheckedSchema } from '../structure/finding';
import { scopeSchema } from '../structure/scope';

export const frozenSignoffSchema = frozenWorkflowSchema.extend({
  scope: scopeSchema,
  /** For a table whose entity has saved none. */
  options: optionsSchema,
  /** Those of the request, which win over an entity's. */
  own: givenOptionsSchema,
  /** A digest of the pipeline's entities and saved options. */
  basis: z.string(),
});
export type FrozenSignoff = z.infer<typeof frozenSignoffSchema>;

export const surveySchema = z.object({
  tables: z.array(z.object({ table: z.string(), targetTable: z.string(), runId: z.string() })),
  findings: z.array(findingSchema),
  unchecked: z.array(uncheckedSchema),
});
export type StoredSurvey = z.infer<typeof surveySchema>;

export const marksSchema = z.object({
  before: bothSchema(serverMarkSchema),
  after: bothSchema(serverRecordSchema).optional(),
});
export type Marks = z.infer<typeof marksSchema>;
