/** What the routes of apps answer. */
import { z } from 'zod';
import { checkTypes, type SkipReason, skipReasons } from '../rules/checks';
import { dataTypes } from '../rules/data-types';
import { ruleFieldsSchema } from '../rules/rule';
import { versionSchema } from '../version';
import { appPageViewSchema, datasetViewSchema, generatedSchema, queryViewSchema } from './definition';

export const appSchema = z
  .object({
    id: z.string(),
    name: z.string(),
    connectionId: z.string(),
    connectionName: z.string(),
    draftOpen: z.boolean().describe('While true, readers see the published snapshot'),
    published: z.object({ id: z.string(), number: z.number(), createdAt: z.string() }).nullable(),
    datasets: z.array(datasetViewSchema.extend({ ruleCount: z.number(), references: z.array(z.string()) })),
    generated: generatedSchema.nullable(),
    queries: z.array(queryViewSchema),
    pages: z.array(appPageViewSchema),
    version: versionSchema,
    createdAt: z.string(),
  })
  .meta({ id: 'App' });

const skipReasonSchema = z.enum(Object.keys(skipReasons) as [SkipReason, ...SkipReason[]]).nullable();

export const ruleViewSchema = z
  .object({
    ...ruleFieldsSchema.shape,
    id: z.string(),
    datasetId: z.string(),
    errorMessage: z.string(),
    compilable: z.boolean().nullable().describe('Null when the database could not be asked'),
    skipReason: skipReasonSchema,
    version: versionSchema,
  })
  .meta({ id: 'Rule' });

export const previewSchema = z.object({
  total: z.number().nullable(),
  failingRows: z.number().nullable(),
  skipReason: skipReasonSchema,
});

const findingSchema = z
  .object({
    ruleId: z.string(),
    checkType: z.enum(checkTypes),
    column: z.string().nullable(),
    columns: z.array(z.string()).describe('The cells that it names; none for a condition tree'),
    parameter: z.string().nullable(),
    message: z.string(),
  })
  .meta({ id: 'Finding' });

export const datasetColumnSchema = z.object({
  name: z.string(),
  type: z.enum(dataTypes),
  nativeType: z.string(),
  masked: z.boolean(),
});

const checksSchema = z.object({
  rules: z.number(),
  skipped: z.number(),
  withheld: z.number().describe("Rules that the access policy hides from the caller's role"),
  failure: z.string().nullable().describe('Why no check could be run'),
});

export const countSchema = z.object({
  total: z.number(),
  failingRows: z.number().nullable(),
  byRule: z.record(z.string(), z.number()),
  checks: checksSchema,
});

export const rowsSchema = z
  .object({
    columns: z.array(datasetColumnSchema),
    items: z.array(
      z.object({
        rowId: z.string(),
        values: z.record(z.string(), z.string().nullable()),
        findings: z.array(findingSchema),
      }),
    ),
    more: z.boolean(),
    total: z.number().nullable().describe('Rows that meet the filters; null with count=skip'),
    failingRows: z.number().nullable().describe('Over the whole dataset; null while not known'),
    checks: checksSchema,
    kept: z
      .object({ rows: z.number(), of: z.number() })
      .nullable()
      .describe('Set when a snapshot holds only part of the rows asked for'),
  })
  .meta({ id: 'DatasetRows' });

export const resultSchema = z
  .object({
    columns: z.array(z.string()),
    rows: z.array(z.array(z.string().nullable())),
    truncated: z.boolean().describe('Whether the row or size cap cut it short'),
    leftOut: z.number().optional().describe("The cells that a widget's measure left out, as no numbers"),
  })
  .meta({ id: 'QueryResult' });

export const snapshotSchema = z
  .object({
    id: z.string(),
    appId: z.string(),
    number: z.number(),
    status: z.enum(['COMPLETED', 'COMPLETED_WITH_WARNINGS', 'FAILED']),
    errorMessage: z.string().nullable(),
    failingRows: z.number(),
    datasets: z.array(countSchema.extend({ id: z.string(), technicalId: z.string() })),
    queries: z.array(z.object({ id: z.string(), technicalId: z.string() })),
    createdBy: z.string(),
    createdAt: z.string(),
  })
  .meta({ id: 'AppSnapshot' });

export const savedQuerySchema = z.object({
  id: z.string(),
  connectionId: z.string(),
  name: z.string(),
  sql: z.string(),
  version: versionSchema,
});

export const origins = ['ALREADY_IN_SOURCE', 'AROSE_ON_THE_WAY', 'ONLY_IN_SOURCE', 'UNKNOWN'] as const;

export const traceSchema = z.object({
  queryable: z.array(z.enum(['source', 'target'])).describe('The sides whose row the caller may query'),
  checked: z.boolean().describe('False unless both sides have rules, and the row has a key to find it by'),
  findings: z.array(findingSchema.extend({ origin: z.enum(origins) })),
});

export type AppView = z.output<typeof appSchema>;
export type RuleView = z.output<typeof ruleViewSchema>;
export type Preview = z.output<typeof previewSchema>;
export type Finding = z.output<typeof findingSchema>;
export type DatasetColumn = z.output<typeof datasetColumnSchema>;
export type Checks = z.output<typeof checksSchema>;
export type DatasetCount = z.output<typeof countSchema>;
export type DatasetRows = z.output<typeof rowsSchema>;
export type QueryResult = z.output<typeof resultSchema>;
export type SnapshotView = z.output<typeof snapshotSchema>;
export type SavedQueryView = z.output<typeof savedQuerySchema>;
export type Trace = z.output<typeof traceSchema>;
