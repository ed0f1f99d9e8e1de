/** What the page shows of a sign-off: its totals, and one page of its tables. */
import { z } from 'zod';
import { suiteBriefSchema } from '../run/suite-view';
import { tones } from '../run/verdict';
import { findingSchema, uncheckedSchema } from '../structure/finding';

export const PAGE_OF_TABLES = 50;

/** What blocks the cut-over comes first. */
export const tableStates = ['blocking', 'unproven', 'open', 'passed'] as const;
export type TableState = (typeof tableStates)[number];

const findingCountsSchema = z.object({
  open: z.number().describe('Findings that block the cut-over'),
  notes: z.number(),
  accepted: z.number(),
  unchecked: z.number(),
});
export type FindingCounts = z.infer<typeof findingCountsSchema>;

const tableRowSchema = z.object({
  table: z.string().nullable().describe('Null for views, routines and whatever else belongs to no table'),
  targetTable: z.string().nullable(),
  state: z.enum(tableStates).describe('`unproven` has no verdict, and `open` is still to be compared'),
  rows: z
    .object({
      jobId: z.string().nullable().describe('Null when the run was deleted'),
      tone: z.enum(tones),
      text: z.string(),
      running: z.boolean(),
    })
    .nullable()
    .describe('Null when it has no pair of tables to compare'),
  structure: findingCountsSchema,
  was: z.string().nullable().describe('How it stood in the sign-off before, if that was otherwise'),
});
export type TableRow = z.infer<typeof tableRowSchema>;

const totalsSchema = z.object({
  tables: z.number().describe('Pairs of tables whose rows are compared'),
  compared: z.number().describe('Those whose run has ended'),
  narrowed: z.number().describe('Those with filtered rows, or with columns that are not compared'),
  rowsRead: z.number().describe('On the source'),
  differences: z.number().describe('As the runs ended'),
  openDifferences: z.number().describe('Those that are neither repaired nor accepted'),
  accepted: z.number().describe('Accepted differences and findings'),
  toleratedValues: z.number(),
  findings: findingCountsSchema,
  repairable: z.boolean().describe('Whether a repair has rows to write or a sequence to advance'),
  states: z.record(z.enum(tableStates), z.number()).describe('How many items are in each state'),
});
export type Totals = z.infer<typeof totalsSchema>;

const changesSchema = z.object({
  sinceId: z.string().describe('The sign-off before, of the same scope'),
  tablesMended: z.number().describe('They pass now, and did not'),
  tablesBroken: z.number().describe('They block now, and did not'),
  differencesBefore: z.number(),
  findingsMended: z.number(),
  findingsNew: z.number(),
  changed: z.number().describe('How many items have a `was`'),
});
export type Changes = z.infer<typeof changesSchema>;

export const boardSchema = suiteBriefSchema
  .extend({
    profile: z.string().describe('The comparison profile of a table whose entity has saved none'),
    latest: z.boolean().describe("Whether it is its pipeline's newest"),
    totals: totalsSchema,
    changes: changesSchema.nullable().describe('Null until it has ended, and for the first of its scope'),
    items: z.array(tableRowSchema),
    total: z.number(),
  })
  .meta({ id: 'SignoffTables' });
export type Board = z.infer<typeof boardSchema>;

export const findingsPageSchema = z.object({
  items: z.array(findingSchema),
  total: z.number(),
  unchecked: z.array(uncheckedSchema).describe('What could not be read or checked'),
  statements: z
    .array(z.string())
    .describe('Of those that block the cut-over, on every page, in an order in which they can be run'),
});
export type FindingsPage = z.infer<typeof findingsPageSchema>;
