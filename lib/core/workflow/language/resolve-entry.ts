import { layered } from '../../run/saved-options';
import type { Both } from '../../side';
import { type Synchronization, validationDefaults, type WorkflowObject } from '../workflow';
import { DEFAULT_PARTITION_MEGABYTES, DEFAULT_TOLERANCE, type Entry, type WorkflowFile } from './file';
import type { Layer } from './layers';
import { resolveRules } from './resolve-rules';
import { parseTableName, type QualifiedName } from './table-name';
import { toSelectionMatch } from './values';

export interface Levels {
  file: WorkflowFile;
  /** The entry over `defaultTableConfiguration`. */
  table: Layer;
  /** That over the root's settings. */
  merged: Layer;
}

/** Empty text is how an entry takes back a default. */
const orNull = (text: string | undefined): string | null => text?.trim() || null;

const toPairs = (map: Map<string, string> | undefined): Both<string>[] =>
  [...(map ?? [])].map(([source, target]) => ({ source, target }));

function resolveTarget(
  entry: Entry,
  source: QualifiedName,
  { file, table }: Levels,
): WorkflowObject['target'] {
  const mapped = (mappings: Map<string, string> | undefined, name: string | null): string | undefined => {
    if (name === null) return undefined;
    const inAnyCase = toPairs(mappings).find((pair) => pair.source.toLowerCase() === name.toLowerCase());
    return mappings?.get(name) ?? (table.isCaseSensitive ? undefined : inAnyCase?.target);
  };
  const named = parseTableName(entry.targetName ?? '');
  return {
    database:
      named?.database ??
      entry.targetDatabase ??
      // Where an engine has no schemas, the first of two parts is the database.
      mapped(file.databaseMappings, source.database ?? source.schema) ??
      table.targetDatabase ??
      file.targetDatabase ??
      null,
    schema:
      named?.schema ??
      entry.targetSchema ??
      mapped(file.schemaMappings, source.schema) ??
      table.targetSchema ??
      null,
    name: named?.name ?? null,
  };
}

function resolveSynchronization({ synchronization: given = {} }: Layer): Synchronization {
  const { strategy = 'none', watermarkColumn = '', checksumExpression } = given;
  if (strategy === 'watermark') return { strategy, watermarkColumn };
  return strategy === 'checksum'
    ? { strategy, checksumExpression: orNull(checksumExpression) }
    : { strategy };
}

export function resolveEntry(
  entry: Entry,
  listType: WorkflowObject['objectType'],
  levels: Levels,
): WorkflowObject {
  const { file, table, merged } = levels;
  const name = entry.fullyQualifiedName;
  const source = parseTableName(name) ?? { database: null, schema: null, name };
  const { acceptedTransformations: _, ...validation } = merged.validationConfiguration ?? {};
  const { maxRuntimeSeconds, visibleRowsOnly } = validation;
  const options = layered({ maxRuntimeSeconds, visibleRowsOnly });
  return {
    name,
    objectType: entry.objectType ?? listType,
    source,
    target: resolveTarget(entry, source, levels),
    schemaMappings: source.schema === null ? toPairs(file.schemaMappings) : [],
    isCaseSensitive: merged.isCaseSensitive ?? false,
    columnSelection: {
      exclude: merged.useColumnSelectionAsExcludeList ?? false,
      columns: (merged.columnSelectionList ?? []).map(toSelectionMatch),
    },
    columnMappings: toPairs(merged.columnMappings),
    where: { source: orNull(merged.sourceWhereClause), target: orNull(merged.targetWhereClause) },
    indexColumns: { source: merged.indexColumnList ?? [], target: merged.targetIndexColumnList ?? [] },
    partitionColumns: merged.columnNamesToPartitionBy ?? [],
    partitionSize: merged.targetPartitionSizeRows
      ? { rows: merged.targetPartitionSizeRows }
      : { megabytes: merged.targetPartitionSizeMb ?? DEFAULT_PARTITION_MEGABYTES },
    validation: { ...validationDefaults, ...validation },
    ...(Object.keys(options).length > 0 && { options }),
    tolerance: merged.comparisonConfiguration?.tolerance ?? DEFAULT_TOLERANCE,
    synchronization: resolveSynchronization(merged),
    queryModifiers: {
      selectModifier: orNull(merged.queryModifiers?.selectModifier),
      objectModifier: orNull(merged.queryModifiers?.objectModifier),
    },
    intervalHandling: merged.intervalHandling ?? 'interval',
    ...resolveRules(file, table, merged),
  };
}
