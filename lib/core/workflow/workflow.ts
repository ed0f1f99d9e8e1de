import { z } from 'zod';
import { defaultOptions, MAX_RUNTIME_SECONDS } from '../run/options';
import { givenOptionsSchema } from '../run/saved-options';
import { bothSchema } from '../side';

/** A workflow file with every default, alias, mapping and override applied. It is plain JSON. */
export interface Workflow {
  /** Only a worker with this label takes the workflow's jobs; null lets any worker. */
  affinity: string | null;
  /** In the order `tables`, `views`, `objects`. Two of them may have the same name. */
  objects: WorkflowObject[];
}

const text = z.string();
const optionalText = text.nullable();

const savedOptionsSchema = z.object({
  pipeline: givenOptionsSchema,
  entities: z.array(z.object({ sourceTable: text, targetTable: optionalText, options: givenOptionsSchema })),
});
export type SavedOptions = z.infer<typeof savedOptionsSchema>;

function flag(usual: boolean, description: string): z.ZodBoolean {
  return z.boolean().meta({ description, default: usual });
}

export const count = z.number().int().min(1);

/** The defaults are applied after a file's levels are merged, so they cannot be those of the schema. */
export const validationSchema = z.object({
  schemaValidation: flag(true, 'Level 1: columns, types and the row count'),
  metricsValidation: flag(true, 'Level 2: aggregates of each column'),
  rowValidation: flag(false, 'Level 3: every row and cell'),
  continueOnFailure: flag(true, 'Run the next level after one has failed'),
  visibleRowsOnly: flag(false, 'Under row-level security, validate the rows that are visible'),
  maxFailedRowsNumber: count.meta({
    description: 'Failed rows at which early stopping sets in',
    default: 1000,
  }),
  maxRuntimeSeconds: count.max(MAX_RUNTIME_SECONDS).meta({
    description: 'Seconds of work on one table, after which it has no verdict',
    default: defaultOptions.maxRuntimeSeconds,
  }),
  excludeMetrics: flag(false, 'Leave out sum, avg, stddev and variance'),
  applyMetricColumnModifier: flag(true, 'Widen numbers so that no sum overflows'),
  earlyStoppingForRowHashing: flag(false, 'Start no more partitions at the limit'),
  earlyStoppingForCellByCellComparison: flag(true, 'Stop comparing cells at the limit'),
});
export type Validation = z.infer<typeof validationSchema>;

export const validationDefaults = Object.fromEntries(
  Object.entries(validationSchema.shape).map(([key, setting]) => [key, setting.meta()?.default]),
) as Validation;

const synchronizationSchema = z.discriminatedUnion('strategy', [
  z.object({ strategy: z.literal('none') }),
  z.object({ strategy: z.literal('watermark'), watermarkColumn: text }),
  z.object({ strategy: z.literal('checksum'), checksumExpression: optionalText }),
]);
export type Synchronization = z.infer<typeof synchronizationSchema>;

/** A source column by name, or by a pattern that may match anywhere in the name. See `matchingColumns`. */
const matchSchema = z.union([z.object({ column: text }), z.object({ pattern: text })]);
export type ColumnMatch = z.infer<typeof matchSchema>;

/** The values are the exact text of the file; null is SQL's NULL. */
const acceptedSchema = z.object({ match: matchSchema, sourceValue: optionalText, targetValue: optionalText });

const normalizationSchema = z.object({
  /** A data type is in upper case. */
  match: matchSchema.or(z.object({ dataType: text })),
  /** SQL around `{{ col_name }}`, which may stand in quotes. Null leaves that side as it is. */
  expressions: bothSchema(optionalText),
  /** From `validationCustomNormalizations`: it has one side, and its type is that side's own. */
  legacy: z.boolean(),
});
export type NormalizationRule = z.infer<typeof normalizationSchema>;

const customMetricsSchema = z.object({
  /** In upper case. `DEFAULT` stands for every type with no entry of its own. */
  datatype: text,
  replaceAll: z.boolean(),
  /** A null query removes the metric. */
  metrics: z.array(z.object({ name: text, query: optionalText, returnDatatype: optionalText })),
});
export type CustomMetrics = z.infer<typeof customMetricsSchema>;

/** With a `sourceType`, the rule holds only for a column of that type. */
const typeRuleSchema = z.object({ match: matchSchema, sourceType: optionalText, targetType: text });

export const objectSchema = z.object({
  /** The entry's `fullyQualifiedName` as written. */
  name: text,
  /** Null is detected on the target when the workflow runs. */
  objectType: z.enum(['TABLE', 'VIEW']).nullable(),
  /** `a.b` is a schema and a name, `a.b.c` adds the database. Null is the connection's own. */
  source: z.object({ database: optionalText, schema: optionalText, name: text }),
  /** Only what the file says, itself or through a mapping. Null is paired with the source by name. */
  target: z.object({ database: optionalText, schema: optionalText, name: optionalText }),
  /** For a bare name, whose schema shows only when it runs. They outrank pairing by name, but not `target`. */
  schemaMappings: z.array(bothSchema(text)),
  /** Holds for table names, column names and column patterns. */
  isCaseSensitive: z.boolean(),
  /** An empty list selects every column. */
  columnSelection: z.object({ exclude: z.boolean(), columns: z.array(matchSchema) }),
  columnMappings: z.array(bothSchema(text)),
  where: bothSchema(optionalText),
  /** The columns that pair rows. An empty source list is inferred; an empty target list follows the mappings. */
  indexColumns: bothSchema(z.array(text)),
  /** Source columns; empty is inferred. */
  partitionColumns: z.array(text),
  partitionSize: z.union([z.object({ rows: z.number() }), z.object({ megabytes: z.number() })]),
  validation: validationSchema,
  /** The options of a run that the file itself sets. */
  options: givenOptionsSchema.optional(),
  /** From the pipeline, once the workflow is launched. */
  saved: savedOptionsSchema.optional(),
  /** Relative, and for metrics only. */
  tolerance: z.number(),
  synchronization: synchronizationSchema,
  /** For source queries only. */
  queryModifiers: z.object({ selectModifier: optionalText, objectModifier: optionalText }),
  intervalHandling: z.enum(['interval', 'varchar']),
  /** The union of every level. */
  acceptedTransformations: z.array(acceptedSchema),
  /** Most specific first, the legacy form last. */
  normalizationRules: z.array(normalizationSchema),
  customMetrics: bothSchema(z.array(customMetricsSchema)),
  /** A type name of that side, and the type that it counts as at schema level. */
  customTypes: bothSchema(z.array(z.object({ type: text, mapsTo: text }))),
  /** Most specific first. */
  typeRules: z.array(typeRuleSchema),
});
export type WorkflowObject = z.infer<typeof objectSchema>;

/** A fault or a doubt about a place in a workflow file. Lines and columns count from 1. */
export const problemSchema = z.object({ line: z.number(), column: z.number(), message: text });
export type Problem = z.infer<typeof problemSchema>;
