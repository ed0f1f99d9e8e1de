import { hash } from 'node:crypto';
import type { KeyRange, Session } from '../../connectors/connector';
import { narrowKeyNotices } from '../../core/plan/narrow-keys';
import { planComparison } from '../../core/plan/plan-comparison';
import { awaitBoth, type Both, bothSides, sides as sideNames } from '../../core/side';
import { sumOf } from '../../core/sum-of';
import type { TableShape } from '../../core/table';
import {
  type Levels,
  NO_TARGET,
  openLevels,
  type TaskError,
  taskErrorOf,
  worstOf,
} from '../../core/workflow/levels/judge-table';
import { checkSchema } from '../../core/workflow/levels/schema-checks';
import type { SchemaCheck } from '../../core/workflow/results';
import { inferKeys, type InferredKeys } from '../../core/workflow/tables/infer-keys';
import { selectedColumns } from '../../core/workflow/tables/resolve-entry';
import type { WorkflowObject } from '../../core/workflow/workflow';
import { measureStrategy, whyNoDigest } from '../run/choose-strategy';
import { type Identities, replacedSide, requireUnchanged } from '../run/table-guard';
import type { Access } from '../session-pool';
import { checkStructure } from './check-structure';
import { locateTables, NoTarget } from './locate';
import { cutPartitions, holdsMore, rowsPerPartition } from './partitions';
import { prepareTable } from './prepare-table';
import { probeBaseline, type Probed } from './probe';
import type { Attempt, BaselineEntry, TablePlan } from './table-plan';

/** What earlier workflows left behind. */
export interface Baselines {
  /** Tells this pipeline and its two databases from any other. */
  identity: string;
  keysOf(source: TableShape): Promise<InferredKeys>;
  baselineOf(fingerprint: string, plan: TablePlan): Promise<BaselineEntry[]>;
  /** Of the table's partitions from before a re-run, if it has any. */
  earlier: { fingerprint: string | null; identities: Identities };
}

/** Filled in step by step, so that an error loses nothing that was found before it. */
export interface Survey {
  notes: string[];
  plan?: TablePlan;
  /** The same for as long as the settings and both tables' columns are. */
  fingerprint?: string;
  schemaChecks?: SchemaCheck[];
  emptyTarget?: boolean;
  /** One with a probe has not changed since it passed. `kept` leaves those of before a re-run. */
  partitions?: (BaselineEntry & { rows?: Both<number> })[] | 'kept';
}

const NOTED = ['COLUMN_SKIPPED', 'LOSSY_COMPARISON'];

const unprobed = (range: KeyRange): BaselineEntry => ({ range, probe: null });

function fingerprintOf(
  identity: string,
  object: WorkflowObject,
  { spec, sides, partitionColumns }: TablePlan,
): string {
  const shapes = sideNames.map((side) => {
    const { schema, name, columns } = sides[side].table;
    return [schema, name, columns.map((column) => [column.name, column.nativeType])];
  });
  return hash('sha256', JSON.stringify([identity, object, spec, partitionColumns, shapes]));
}

/** Decides how rows are read, and says what the row level will leave out. */
async function planRows(access: Access, table: TablePlan, notes: string[]): Promise<void> {
  const plan = planComparison(table.sides, table.spec);
  if (plan.keyParts.length === 0)
    notes.push(
      'With no key, whole rows were compared, and a changed row shows once on each side. Set indexColumnList to see its cells.',
    );
  notes.push(
    ...plan.schemaDifferences.flatMap(({ detail }) => detail ?? []),
    ...[...plan.notices, ...narrowKeyNotices(plan)]
      .filter(({ code }) => NOTED.includes(code))
      .map(({ column, detail }) => `"${column}": ${detail}`),
  );
  if (!whyNoDigest(plan, access)) table.strategy = await measureStrategy(plan, access.sessions);
}

/** Keeps the baseline's bounds, but for a partition that has grown to over twice its size. */
async function reusePartitions(
  sessions: Both<Session>,
  plan: TablePlan,
  size: number,
  baseline: Probed[],
): Promise<Survey['partitions']> {
  const partitions: Survey['partitions'] = [];
  for (const { range, probe, now } of baseline) {
    if (probe !== null && probe === now.print) {
      partitions.push({ range, probe, rows: now.rows });
      continue;
    }
    const grown = now.rows.source > 2 * size && (await holdsMore(plan, sessions.source, range, 2 * size));
    const ranges = grown ? await cutPartitions(plan, sessions, range, now.rows.source, size) : [range];
    partitions.push(...ranges.map(unprobed));
  }
  return partitions;
}

/**
 * Finds an entry's tables, checks their schemas, and divides them into the partitions that are left to validate.
 * With no `baselines` that is all of them. An error is part of the result.
 */
export async function surveyTable(
  attempt: Attempt,
  object: WorkflowObject,
  baselines?: Baselines,
): Promise<Survey & { results: Levels & TaskError }> {
  const survey: Survey = { notes: [] };
  let failure: TaskError | undefined;
  try {
    const pool = await attempt.pool();
    await pool.use(attempt.signal, async (access) => {
      await divide(access, attempt, object, baselines, survey);
      const { plan, partitions } = survey;
      // A partition that is validated ends with the same check.
      const checkedLater = Array.isArray(partitions) && partitions.some(({ probe }) => probe === null);
      if (plan && !checkedLater) await requireUnchanged(access, plan.spec, plan);
    });
  } catch (error) {
    failure = taskErrorOf(attempt.failureOf(error));
    if (error instanceof NoTarget) failure.errorCode = NO_TARGET;
    if (failure.errorCode === 'TABLE_CHANGED') delete survey.schemaChecks;
    delete survey.partitions;
  }
  const open = openLevels(object);
  const absent = failure?.errorCode === NO_TARGET;
  const checked = worstOf(survey.schemaChecks?.map(({ result }) => result) ?? []);
  const unread = absent || survey.emptyTarget ? 'FAILURE' : 'NOT_VALIDATED';
  const levels: Levels = {
    schemaResult: open.schemaResult && (absent ? 'FAILURE' : checked),
    metricsResult: open.metricsResult && unread,
    rowsResult: open.rowsResult && unread,
  };
  return { ...survey, results: { ...levels, ...failure } };
}

async function divide(
  access: Access,
  attempt: Attempt,
  object: WorkflowObject,
  baselines: Baselines | undefined,
  survey: Survey,
): Promise<void> {
  const { sessions } = access;
  const { validation } = object;
  const readsRows = validation.metricsValidation || validation.rowValidation;
  const tables = await locateTables(access, object);
  const inferred = readsRows
    ? ((await baselines?.keysOf(tables.source)) ?? inferKeys(tables.source))
    : { index: [], partition: [] };
  const { plan, notes } = await prepareTable(access, object, tables, inferred, baselines !== undefined);
  const fingerprint = fingerprintOf(baselines?.identity ?? '', object, plan);
  Object.assign(survey, { plan, notes, fingerprint });
  for (const side of sideNames)
    if (tables[side].caveat) notes.push(`On the ${side}, ${tables[side].caveat}.`);

  const kept =
    fingerprint === baselines?.earlier.fingerprint &&
    !replacedSide(baselines.earlier.identities, plan.identities);
  const baseline =
    baselines && plan.probes && !kept
      ? await probeBaseline(access, plan, plan.probes, await baselines.baselineOf(fingerprint, plan))
      : [];
  const rows = await awaitBoth(async (side) => {
    const { table, where } = plan.sides[side];
    // The probes have counted every row already.
    if (baseline.length > 0 && !where) return sumOf(baseline, ({ now }) => now.rows[side]);
    return sessions[side].count(table, where);
  });
  plan.rows = rows;

  if (validation.schemaValidation) {
    const prepared = bothSides((side) => plan.sides[side].table);
    const selected = selectedColumns(object, prepared, plan.spec);
    survey.schemaChecks = checkSchema(object, prepared, selected, rows, access.databases.acrossEngines);
    const pair = { tables: prepared, columns: selected };
    survey.schemaChecks.push(...(await checkStructure(access, attempt, object, pair, notes)));
  }
  if (!readsRows) return;
  const { table: target, where } = plan.sides.target;
  survey.emptyTarget =
    rows.source > 0 && rows.target === 0 && (!where || (await sessions.target.count(target)) === 0);
  if (survey.emptyTarget)
    return void notes.push('The target is empty, so its metrics and rows were not compared.');
  if (!validation.continueOnFailure && survey.schemaChecks?.some(({ result }) => result === 'FAILURE'))
    return void notes.push(
      'The schema level failed and continueOnFailure is off, so no other level was validated.',
    );

  if (validation.rowValidation) await planRows(access, plan, notes);
  const size = rowsPerPartition(plan, object.partitionSize, rows.source);
  if (kept) survey.partitions = 'kept';
  else if (baseline.length > 0) survey.partitions = await reusePartitions(sessions, plan, size, baseline);
  else survey.partitions = (await cutPartitions(plan, sessions, {}, rows.source, size)).map(unprobed);
}
