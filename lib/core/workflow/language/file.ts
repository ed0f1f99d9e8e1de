/** A workflow file as it is written. The reader, the editor and the published JSON Schema all follow this. */
import { z } from 'zod';
import { count, validationSchema } from '../workflow';
import { MAX_OBJECTS } from './limits';
import {
  acceptedTransformation,
  bySide,
  customMetrics,
  legacyNormalization,
  normalizationRule,
  typeRule,
} from './rules';
import { mapOf, name, names, selection, sql, tableName } from './values';

export const DEFAULT_TOLERANCE = 0.001;
export const DEFAULT_PARTITION_MEGABYTES = 200;

/** Older spellings, each with the key that it stands for. */
export const aliases = {
  whereClause: 'sourceWhereClause',
  index_column_list: 'indexColumnList',
  target_index_column_list: 'targetIndexColumnList',
  partitionColumn: 'columnNamesToPartitionBy',
  targetRowsPerPartition: 'targetPartitionSizeRows',
  targetMbPerPartition: 'targetPartitionSizeMb',
  columnNameMappings: 'columnMappings',
} as const;

function older<Schema extends z.ZodType>(schema: Schema, alias: keyof typeof aliases): Schema {
  return schema.meta({ description: `An older spelling of ${aliases[alias]}`, deprecated: true });
}

const megabytes = z.number().positive().max(1_000_000);
const acceptedTransformations = z
  .array(acceptedTransformation)
  .describe('Pairs of a source and a target value that are no mismatch');

const validationConfiguration = z
  .strictObject({ ...validationSchema.shape, acceptedTransformations })
  .partial()
  .meta({ id: 'ValidationConfiguration' });

/** What the root sets for every entry, and an entry may override. */
const settings = z
  .strictObject({
    targetDatabase: name.describe('The database of the target table'),
    validationConfiguration,
    comparisonConfiguration: z
      .strictObject({
        tolerance: z.number().min(0).meta({
          description: 'The relative difference that a metric may have',
          default: DEFAULT_TOLERANCE,
        }),
      })
      .partial(),
    acceptedTransformations,
    synchronization: z
      .strictObject({
        strategy: z.enum(['none', 'watermark', 'checksum']).describe('How changed partitions are found'),
        watermarkColumn: name.describe('A column that grows whenever its row is written'),
        checksumExpression: sql.describe('SQL that stands in for the built-in checksum'),
      })
      .partial()
      .describe('Validate only the partitions that changed since they last passed'),
    targetPartitionSizeRows: count.describe('Rows in a partition'),
    targetPartitionSizeMb: megabytes.meta({
      description: 'Megabytes in a partition',
      default: DEFAULT_PARTITION_MEGABYTES,
    }),
    targetRowsPerPartition: older(count, 'targetRowsPerPartition'),
    targetMbPerPartition: older(megabytes, 'targetMbPerPartition'),
    queryModifiers: z
      .strictObject({
        selectModifier: sql.describe('Follows SELECT'),
        objectModifier: sql.describe('Follows the name of the table'),
      })
      .partial()
      .describe('Hints for the queries on the source'),
    intervalHandling: z.enum(['interval', 'varchar']).describe('Compare intervals by value or as text'),
    validationCustomNormalizationRules: z.array(normalizationRule).describe('SQL to apply before comparing'),
    validationCustomMetrics: bySide(customMetrics).describe('Metrics to add, replace or remove, by type'),
    validationCustomTypes: bySide(mapOf(name)).describe('The type that a type counts as at level 1'),
    validationCustomTypeRules: z.array(typeRule).describe('The target type of single columns at level 1'),
  })
  .partial();

const tableSettings = settings
  .extend({
    targetSchema: name.describe('The schema of the target table'),
    isCaseSensitive: z.boolean().meta({ description: 'Match names in their exact case', default: false }),
    columnSelectionList: z
      .array(selection)
      .meta({ description: `Column names, or patterns written as 'r"…"'`, type: ['array', 'string'] }),
    useColumnSelectionAsExcludeList: z
      .boolean()
      .meta({ description: 'Leave the selected columns out', default: false }),
    columnMappings: mapOf(name).describe('From a source column to its target column'),
    sourceWhereClause: sql.describe("A condition in the source's SQL"),
    targetWhereClause: sql.describe("A condition in the target's SQL"),
    indexColumnList: names.describe('The source columns that identify a row; by default the primary key'),
    targetIndexColumnList: names.describe('The same columns on the target'),
    columnNamesToPartitionBy: names.describe('The source columns whose ranges are the partitions'),
    whereClause: older(sql, 'whereClause'),
    index_column_list: older(names, 'index_column_list'),
    target_index_column_list: older(names, 'target_index_column_list'),
    partitionColumn: older(names, 'partitionColumn'),
    columnNameMappings: older(mapOf(name), 'columnNameMappings'),
  })
  .partial();

const entry = z
  .strictObject({
    fullyQualifiedName: tableName.describe('The source: table, schema.table or database.schema.table'),
    objectType: z.enum(['TABLE', 'VIEW']).optional(),
    targetName: tableName.optional().describe('The target table, when it does not pair by name'),
    ...tableSettings.shape,
  })
  .meta({ id: 'Entry' });

const entries = z.array(entry).max(MAX_OBJECTS);
export const entryLists = ['tables', 'views', 'objects'] as const;

export const fileSchema = z
  .strictObject({
    tables: entries.describe('The tables to validate'),
    views: entries.describe('The views to validate'),
    objects: entries.describe('Tables or views, told apart when the workflow runs'),
    defaultTableConfiguration: tableSettings.describe(
      'What holds for each entry that does not say otherwise',
    ),
    ...settings.shape,
    databaseMappings: mapOf(name).describe('From a source database to its target database'),
    schemaMappings: mapOf(name).describe('From a source schema to its target schema'),
    validationCustomNormalizations: bySide(legacyNormalization).describe('SQL to apply, by type and side'),
    affinity: name.describe('Only workers with this label take the jobs'),
    sourcePlatform: name.describe('For the reader; the pipeline gives the connection'),
    targetPlatform: name.describe('For the reader; the pipeline gives the connection'),
  })
  .partial()
  .meta({ title: 'Rowproof workflow' });

export type WorkflowFile = z.output<typeof fileSchema>;
export type TableSettings = z.output<typeof tableSettings>;
export type Entry = z.output<typeof entry>;

/** Keys at the root that start with this are free, so that a file has a place for its anchors. */
export const FREE_PREFIX = 'x-';

export function workflowJsonSchema(): object {
  return {
    ...z.toJSONSchema(fileSchema, { io: 'input', target: 'draft-7', unrepresentable: 'any' }),
    patternProperties: { [`^${FREE_PREFIX}`]: {} },
    anyOf: entryLists.map((list) => ({ required: [list] })),
  };
}
