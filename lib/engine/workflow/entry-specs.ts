/** What a workflow file says of rows, for a sign-off or a repair. Its levels, limits and hints to the planner are not theirs. */
import { isRowproofError, RowproofError } from '../../core/errors';
import { mapColumns } from '../../core/plan/map-columns';
import { type GivenOptions, layered } from '../../core/run/saved-options';
import type { RunSpec } from '../../core/run/spec';
import { inferKeys } from '../../core/workflow/tables/infer-keys';
import type { Workflow, WorkflowObject } from '../../core/workflow/workflow';
import type { Access } from '../session-pool';
import { locateTables, NoTarget } from './locate';
import { fitEntry } from './prepare-table';

/** Both tables go by their labels. Where the target lacks its table, `targetTable` is the name that was looked for. */
export interface EntrySpec extends Omit<RunSpec, 'targetTable' | 'options'> {
  targetTable: string;
  /** Only those that follow from the file. */
  options: GivenOptions;
  hasTarget: boolean;
}

async function specOf(access: Access, given: WorkflowObject): Promise<EntrySpec> {
  const object = { ...given, validation: { ...given.validation, rowValidation: true } };
  const tables = await locateTables(access, object);
  const { spec } = await fitEntry(access, object, tables, inferKeys(tables.source));
  // To leave out a column that the target lacks is the file's way to say that it was not copied.
  const dropped = mapColumns(tables, spec)
    .filter(({ name, target }) => !target && spec.columns?.includes(name) === false)
    .map(({ name }) => [name, null] as const);
  return {
    ...spec,
    targetTable: tables.target.label,
    columnMapping: { ...spec.columnMapping, ...Object.fromEntries(dropped) },
    options: layered(object.options, spec.options.reconcileDeletes ? null : { reconcileDeletes: false }),
    hasTarget: true,
  };
}

function withoutTarget({ tables }: NoTarget): EntrySpec {
  const blank = { key: [], columnMapping: {}, filter: null, fieldFunctions: {}, columns: null };
  const names = { sourceTable: tables.source, targetTable: tables.target };
  return { ...blank, ...names, options: {}, queryOptions: {}, hasTarget: false };
}

/** One for each source table that the file names. An entry that does not fit its tables is refused by name. */
export async function readEntrySpecs(access: Access, { objects }: Workflow): Promise<EntrySpec[]> {
  const specs = new Map<string, EntrySpec>();
  for (const object of objects) {
    const spec = await specOf(access, object).catch((error: unknown) => {
      if (error instanceof NoTarget) return withoutTarget(error);
      if (!isRowproofError(error)) throw error;
      throw new RowproofError(error.code, `The workflow's entry "${object.name}": ${error.message}`);
    });
    if (JSON.stringify(specs.get(spec.sourceTable) ?? spec) !== JSON.stringify(spec))
      throw new RowproofError(
        'INVALID_INPUT',
        `The workflow has two entries for "${spec.sourceTable}" that differ. Here each table is compared once, so keep one.`,
      );
    specs.set(spec.sourceTable, spec);
  }
  return [...specs.values()];
}

/** The run of a pair of tables, as its entry changes it, if it has one. */
export function withEntry(spec: RunSpec, entries: readonly EntrySpec[]): RunSpec {
  const entry = entries.find(({ sourceTable }) => sourceTable === spec.sourceTable);
  if (!entry) return spec;
  const { hasTarget, options, ...own } = entry;
  // Its key and its conditions were written for that target and no other.
  if (!hasTarget || own.targetTable !== spec.targetTable)
    throw new RowproofError(
      'INVALID_INPUT',
      `The workflow pairs "${own.sourceTable}" with "${own.targetTable}", and not with "${spec.targetTable}". Correct the entry's targetName.`,
    );
  return { ...spec, ...own, options: { ...spec.options, ...options } };
}
