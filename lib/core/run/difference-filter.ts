import { z } from 'zod';
import { causeNames } from '../causes/cause';
import { nameSchema } from '../entity/definition';
import { recurrences } from '../history/recurrence';

export const MAX_SEARCH_LENGTH = 400;

/** It narrows a list of differences, and a reconcile of all, in the same way. */
export const filterSchema = z.strictObject({
  key: z
    .string()
    .min(1)
    .max(MAX_SEARCH_LENGTH)
    .optional()
    .describe(
      'Only rows whose key holds this text, in any letter case. Commas join the parts of a key, and masked parts are left out',
    ),
  column: nameSchema.optional().describe('Only rows that differ in this column'),
  cause: z.enum(causeNames).optional().describe('Only rows with this cause; in `column`, if that is given'),
  group: z.string().max(400).optional().describe('Only the rows of the cause or key span with this id'),
  recurrence: z.enum(recurrences).optional(),
});

export type Filter = z.output<typeof filterSchema>;
