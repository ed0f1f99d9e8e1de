import { z } from 'zod';

/** In an order in which their statements can be run. */
export const findingKinds = [
  'COLUMN_MISSING',
  'PRIMARY_KEY',
  'UNIQUE',
  'TABLE_MISSING',
  'ROUTINE_MISSING',
  'NOT_NULL',
  'DEFAULT',
  'COLUMN_NARROWER',
  'INDEX',
  'FOREIGN_KEY',
  'CHECK',
  'NOT_ENFORCED',
  'VIEW_MISSING',
  'TRIGGER_MISSING',
  'SEQUENCE_BEHIND',
  'TABLE_EXTRA',
  'COLUMN_EXTRA',
] as const;
export type FindingKind = (typeof findingKinds)[number];

export const findingSchema = z.object({
  kind: z.enum(findingKinds).describe('What it is about.'),
  severity: z
    .enum(['FAIL', 'NOTE', 'ACCEPTED'])
    .describe(
      '`FAIL` for what the source has and the target lacks. `NOTE` for what only the target has, a narrower column, and what two engines cannot compare.',
    ),
  table: z
    .string()
    .nullable()
    .describe("The source's name for the table, else the target's. Null for a view or a routine."),
  object: z.string().describe('The name of the table, column, constraint, index, view, routine or trigger.'),
  detail: z.string().describe('What was found, in plain words.'),
  fixSql: z
    .string()
    .nullable()
    .describe('What mends it on the target, where that can be written. Rowproof never runs DDL.'),
});
export type Finding = z.infer<typeof findingSchema>;

export const uncheckedSchema = z.object({
  table: z.string().nullable().describe('The table that it concerns, if it concerns one.'),
  schema: z.string().optional().describe('A schema of the source that may have tables which were not seen.'),
  detail: z.string().describe('What could not be read or checked, and what would allow it.'),
});
/** Any of these keeps a sign-off from passing. */
export type Unchecked = z.infer<typeof uncheckedSchema>;
