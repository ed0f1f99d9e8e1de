import { RowproofError } from '../../errors';
import { defaultKey, uniqueKey } from '../../plan/choose-key';
import { mapColumns, type MappedColumn, missingColumn } from '../../plan/map-columns';
import type { Adjustments } from '../../run/adjustments';
import { defaultOptions, MAX_LISTED, type RunOptions } from '../../run/options';
import type { RunSpec } from '../../run/spec';
import { type Both, type Side, sides } from '../../side';
import type { Lexis } from '../../sql/tokens';
import type { TableShape } from '../../table';
import { isOfType } from '../../types/type-names';
import { formatCount, quoteAll } from '../../wording';
import { matchingColumns } from '../column-match';
import type { ColumnMatch, Validation, WorkflowObject } from '../workflow';
import type { InferredKeys } from './infer-keys';
import { savedOptionsFor } from './saved-options';
import { fillTemplate, foldTargetWhere } from './sql-text';

/** An entry of a workflow, fitted to the two tables that it names. */
export interface ResolvedEntry {
  spec: RunSpec;
  /** Source columns. Empty leaves the table in one piece. */
  partitionColumns: string[];
  notes: string[];
}

/** Keys are exact, and a NULL key is a finding. */
function optionsOf(validation: Validation, keyless: boolean): RunOptions {
  const stops = validation.earlyStoppingForRowHashing || validation.earlyStoppingForCellByCellComparison;
  const limit = stops ? Math.max(1, validation.maxFailedRowsNumber) : Infinity;
  return {
    ...defaultOptions,
    keyless,
    maxRuntimeSeconds: validation.maxRuntimeSeconds,
    comparisonProfile: 'STRICT',
    nullKeyMode: 'NULLS_LAST',
    visibleRowsOnly: validation.visibleRowsOnly,
    maxEmittedDifferences: Math.min(limit, MAX_LISTED),
  };
}

export function namedColumn(
  object: WorkflowObject,
  tables: Both<TableShape>,
  side: Side,
  name: string,
  use: string,
): string {
  const names = tables[side].columns.map((column) => column.name);
  const [found] = names.includes(name)
    ? [name]
    : matchingColumns({ column: name }, names, object.isCaseSensitive);
  if (found === undefined) throw missingColumn(name, tables[side], side, use);
  return found;
}

/** The columns that the entry selects, with those that only the target has. */
export function selectedColumns(
  object: WorkflowObject,
  tables: Both<TableShape>,
  spec: RunSpec,
): MappedColumn[] {
  const { exclude, columns } = object.columnSelection;
  const mapped = mapColumns(tables, spec);
  const names = mapped.map(({ name }) => name);
  const listed = new Set(columns.flatMap((match) => matchingColumns(match, names, object.isCaseSensitive)));
  return mapped.filter(({ name }) => columns.length === 0 || listed.has(name) !== exclude);
}

export function resolveEntry(
  object: WorkflowObject,
  tables: Both<TableShape>,
  inferred: InferredKeys,
  lexes: Both<Lexis>,
): ResolvedEntry {
  const notes = new Set<string>();
  const sourceNames = tables.source.columns.map(({ name }) => name);
  const matching = (match: ColumnMatch, use: string): string[] => {
    const found = matchingColumns(match, sourceNames, object.isCaseSensitive);
    if (found.length === 0)
      notes.add(`No source column matches "${'column' in match ? match.column : match.pattern}" of ${use}.`);
    return found;
  };
  const required = (side: Side, names: string[], use: string): string[] => [
    ...new Set(names.map((name) => namedColumn(object, tables, side, name, use))),
  ];

  const given = required('source', object.indexColumns.source, 'indexColumnList');
  const sourceKey = given.length > 0 ? given : inferred.index;
  const targetKey = required('target', object.indexColumns.target, 'targetIndexColumnList');
  if (targetKey.length > 0 && targetKey.length !== sourceKey.length)
    throw new RowproofError(
      'INVALID_INPUT',
      `targetIndexColumnList must name one column for each index column (${quoteAll(sourceKey)}).`,
    );
  const columnMapping = Object.fromEntries([
    ...object.columnMappings.flatMap(({ source, target }) =>
      matching({ column: source }, 'columnMappings').map(
        (name) => [name, namedColumn(object, tables, 'target', target, 'columnMappings')] as const,
      ),
    ),
    ...targetKey.map((target, part) => [sourceKey[part] ?? '', target] as const),
  ]);

  const accepted = object.acceptedTransformations.flatMap(({ match, ...values }) =>
    matching(match, 'acceptedTransformations').map((column) => ({ column, ...values })),
  );
  const adjustments: Adjustments = {
    exactNames: object.isCaseSensitive,
    intervalsAsText: object.intervalHandling === 'varchar',
    normalizations: { source: [], target: [] },
    accepted,
    covered: accepted.map(({ column }) => column),
  };
  const mapped = mapColumns(tables, { columnMapping, fieldFunctions: {}, adjustments });
  const keys = [sourceKey, defaultKey(tables, mapped), uniqueKey(tables, mapped)?.names ?? []];
  const key = keys.find((names) => names.length > 0) ?? [];
  const spec: RunSpec = {
    sourceTable: tables.source.label,
    targetTable: tables.target.label,
    key,
    columnMapping,
    filter: null,
    fieldFunctions: {},
    columns: null,
    options: { ...optionsOf(object.validation, key.length === 0), ...savedOptionsFor(object, tables) },
    queryOptions: { whereConditionSource: object.where.source },
    adjustments,
  };
  const transformedKey = key.find((name) => accepted.some(({ column }) => column === name));
  if (transformedKey !== undefined) {
    notes.add(`Keys match exactly, so the accepted transformations of "${transformedKey}" do not apply.`);
    // A row that only the target seems to have may be the transformed copy of a source row.
    spec.options.reconcileDeletes = false;
  }
  spec.queryOptions.whereConditionTarget =
    object.where.target && foldTargetWhere(object.where.target, mapped, lexes.target);

  const selected = selectedColumns(object, tables, spec).filter(({ source }) => source);
  for (const match of object.columnSelection.columns) matching(match, 'columnSelectionList');
  if (selected.length === 0)
    throw new RowproofError(
      'COLUMN_NOT_FOUND',
      `columnSelectionList leaves no column of "${tables.source.label}" to compare.`,
    );
  if (selected.length < sourceNames.length) spec.columns = selected.map(({ name }) => name);

  const rules = object.normalizationRules.map((rule) => ({
    ...rule,
    named: 'dataType' in rule.match ? [] : matching(rule.match, 'validationCustomNormalizationRules'),
  }));
  for (const column of mapped) {
    const isKey = key.includes(column.name);
    const isCompared = isKey || selected.some(({ name }) => name === column.name);
    if (!column.source || !column.target) continue;
    const own = { source: column.source, target: column.target };
    for (const side of sides) {
      // Keys match exactly, unless a rule picks them by name.
      const applies = ({ match, legacy, named, expressions }: (typeof rules)[number]): boolean => {
        if (!('dataType' in match)) return named.includes(column.name);
        if (isKey || (legacy && expressions[side] === null)) return false;
        return isOfType(own[legacy ? side : 'source'], match.dataType);
      };
      const [template, { name }] = [rules.find(applies)?.expressions[side], own[side]];
      if (template) adjustments.covered.push(column.name);
      const sql =
        isCompared && template && fillTemplate(template, name, lexes[side], `${side} normalization`);
      if (sql) adjustments.normalizations[side].push({ column: name, sql });
    }
  }

  if (object.validation.rowValidation && object.validation.maxFailedRowsNumber > MAX_LISTED)
    notes.add(`At most ${formatCount(MAX_LISTED)} failed rows are kept, whatever maxFailedRowsNumber says.`);
  const chosen = required('source', object.partitionColumns, 'columnNamesToPartitionBy');
  return { spec, partitionColumns: chosen.length > 0 ? chosen : inferred.partition, notes: [...notes] };
}
