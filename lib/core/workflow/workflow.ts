import type { GivenOptions } from '../run/saved-options';
import type { Both } from '../side';

/** A workflow file with every default, alias, mapping and override applied. It is plain JSON. */
export interface Workflow {
  /** Only a worker with this label takes the workflow's jobs; null lets any worker. */
  affinity: string | null;
  /** In the order `tables`, `views`, `objects`. Two of them may have the same name. */
  objects: WorkflowObject[];
}

export interface WorkflowObject {
  /** The entry's `fullyQualifiedName` as written. */
  name: string;
  /** Null is detected on the target when the workflow runs. */
  objectType: 'TABLE' | 'VIEW' | null;
  /** `a.b` is a schema and a name, `a.b.c` adds the database. Null is the connection's own. */
  source: { database: string | null; schema: string | null; name: string };
  /** Only what the file says, itself or through a mapping. Null is paired with the source by name. */
  target: { database: string | null; schema: string | null; name: string | null };
  /** For a bare name, whose schema shows only when it runs. They outrank pairing by name, but not `target`. */
  schemaMappings: Both<string>[];
  /** Holds for table names, column names and column patterns. */
  isCaseSensitive: boolean;
  /** An empty list selects every column. */
  columnSelection: { exclude: boolean; columns: ColumnMatch[] };
  columnMappings: Both<string>[];
  where: Both<string | null>;
  /** The columns that pair rows. An empty source list is inferred; an empty target list follows the mappings. */
  indexColumns: Both<string[]>;
  /** Source columns; empty is inferred. */
  partitionColumns: string[];
  partitionSize: { rows: number } | { megabytes: number };
  validation: Validation;
  /** The options of a run that the file itself sets. */
  options?: GivenOptions;
  /** From the pipeline, once the workflow is launched. */
  saved?: SavedOptions;
  /** Relative, and for metrics only. */
  tolerance: number;
  synchronization: Synchronization;
  /** For source queries only. */
  queryModifiers: { selectModifier: string | null; objectModifier: string | null };
  intervalHandling: 'interval' | 'varchar';
  /** The union of every level. */
  acceptedTransformations: AcceptedTransformation[];
  /** Most specific first, the legacy form last. */
  normalizationRules: NormalizationRule[];
  customMetrics: Both<CustomMetrics[]>;
  /** A type name of that side, and the type that it counts as at schema level. */
  customTypes: Both<{ type: string; mapsTo: string }[]>;
  /** Most specific first. */
  typeRules: TypeRule[];
}

export interface SavedOptions {
  pipeline: GivenOptions;
  entities: { sourceTable: string; targetTable: string | null; options: GivenOptions }[];
}

export interface Validation {
  schemaValidation: boolean;
  metricsValidation: boolean;
  rowValidation: boolean;
  continueOnFailure: boolean;
  visibleRowsOnly: boolean;
  maxFailedRowsNumber: number;
  maxRuntimeSeconds: number;
  excludeMetrics: boolean;
  applyMetricColumnModifier: boolean;
  earlyStoppingForRowHashing: boolean;
  earlyStoppingForCellByCellComparison: boolean;
}

export type Synchronization =
  | { strategy: 'none' }
  | { strategy: 'watermark'; watermarkColumn: string }
  | { strategy: 'checksum'; checksumExpression: string | null };

/** A source column by name, or by a pattern that may match anywhere in the name. See `matchingColumns`. */
export type ColumnMatch = { column: string } | { pattern: string };

/** The values are the exact text of the file; null is SQL's NULL. */
export interface AcceptedTransformation {
  match: ColumnMatch;
  sourceValue: string | null;
  targetValue: string | null;
}

export interface NormalizationRule {
  /** A data type is in upper case. */
  match: ColumnMatch | { dataType: string };
  /** SQL around `{{ col_name }}`, which may stand in quotes. Null leaves that side as it is. */
  expressions: Both<string | null>;
  /** From `validationCustomNormalizations`: it has one side, and its type is that side's own. */
  legacy: boolean;
}

export interface CustomMetrics {
  /** In upper case. `DEFAULT` stands for every type with no entry of its own. */
  datatype: string;
  replaceAll: boolean;
  /** A null query removes the metric. */
  metrics: { name: string; query: string | null; returnDatatype: string | null }[];
}

export interface TypeRule {
  match: ColumnMatch;
  /** When given, the rule holds only for a column of this type. */
  sourceType: string | null;
  targetType: string;
}

/** A fault or a doubt about a place in a workflow file. Lines and columns count from 1. */
export interface Problem {
  line: number;
  column: number;
  message: string;
}
