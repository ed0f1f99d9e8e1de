import type { Session } from '../../connectors/connector';
import { isMasked } from '../../core/access/policy';
import { RowproofError } from '../../core/errors';
import { mapColumns } from '../../core/plan/map-columns';
import { isAccepting } from '../../core/run/spec';
import { type Both, bothSides, type Side, sides as sideNames } from '../../core/side';
import type { TableShape } from '../../core/table';
import { sameValue } from '../../core/values/value';
import { quoteAll } from '../../core/wording';
import { chooseMetrics } from '../../core/workflow/levels/choose-metrics';
import { type InferredKeys, isUnique } from '../../core/workflow/tables/infer-keys';
import { type ResolvedEntry, resolveEntry } from '../../core/workflow/tables/resolve-entry';
import type { WorkflowObject } from '../../core/workflow/workflow';
import { refuseRestrictedSql } from '../enforce-policy';
import { prepareSides, restrictionsOn } from '../prepare';
import { identify } from '../run/table-guard';
import type { Access } from '../session-pool';
import { canPartition } from './partitions';
import { planProbes } from './probe';
import type { TablePlan } from './table-plan';

/** Aggregates that a custom metric may call under a policy, besides the functions that any SQL text may. */
const AGGREGATES = 'STDDEV STDDEV_POP STDDEV_SAMP VARIANCE VAR_POP VAR_SAMP TOTAL BIT_XOR'.split(' ');

/** A unique index allows any number of rows with NULL, and could pair none of them. */
async function holdsNull(session: Session, table: TableShape, key: string[]): Promise<boolean> {
  const nullable = table.columns.filter(
    (column) => column.nullable && key.includes(column.name) && !table.primaryKey.includes(column.name),
  );
  if (nullable.length === 0 || !session.measure) return false;
  const [rows, ...counts] = await session.measure({ table, fields: [], key: [] }, [
    { kind: 'rows' },
    ...nullable.map((column) => ({ kind: 'count' as const, column })),
  ]);
  return counts.some((count) => rows && count && !sameValue(rows, count));
}

/** Fits an entry to its tables. An inferred key that holds NULL gives way to another. */
export async function fitEntry(
  { databases, sessions }: Access,
  object: WorkflowObject,
  tables: Both<TableShape>,
  inferred: InferredKeys,
): Promise<ResolvedEntry> {
  const unfit =
    object.validation.rowValidation &&
    object.indexColumns.source.length + object.indexColumns.target.length === 0 &&
    (await holdsNull(sessions.source, tables.source, inferred.index));
  const entry = resolveEntry(object, tables, unfit ? { ...inferred, index: [] } : inferred, databases.lexes);
  if (unfit)
    entry.notes.push(`The unique index on ${quoteAll(inferred.index)} holds NULL, so it is not the key.`);
  return entry;
}

/** Plans a table, and lets none of its entry's SQL run before the access policy has seen it. */
export async function prepareTable(
  access: Access,
  object: WorkflowObject,
  tables: Both<TableShape>,
  inferred: InferredKeys,
  remembers: boolean,
): Promise<{ plan: TablePlan; notes: string[] }> {
  const { databases, sessions } = access;
  const { validation, synchronization } = object;
  const { lexes } = databases;
  const restrictions = restrictionsOn(tables, access.restrictions);
  const { spec, partitionColumns: wanted, notes } = await fitEntry(access, object, tables, inferred);

  async function admit(side: Side, sql: string | null): Promise<void> {
    const own = restrictions?.[side];
    if (!own || !sql) return;
    const widened = { ...own, allowedFunctions: [...own.allowedFunctions, ...AGGREGATES] };
    const context = { session: sessions[side], lexis: lexes[side], side, table: tables[side] };
    await refuseRestrictedSql(sql, { ...context, restrictions: widened });
  }
  // Whether a guess was accepted would show what a masked cell holds.
  const guessed = mapColumns(tables, spec)
    .filter(({ name }) => isAccepting(spec, name))
    .find((column) =>
      sideNames.some((side) =>
        isMasked(restrictions?.[side] ?? null, tables[side], column[side]?.name ?? ''),
      ),
    );
  if (guessed) {
    throw new RowproofError(
      'PermissionDenied',
      `An accepted transformation tests "${guessed.name}", which a data access policy masks for your role.`,
    );
  }

  const job = { spec, ends: databases.ends, restrictions: access.restrictions };
  const sides = await prepareSides(databases, sessions, job, tables);
  const plan: TablePlan = {
    spec,
    sides,
    identities: await identify(sides, sessions),
    partitionColumns: [],
    rows: bothSides(() => 0),
    strategy: 'STREAM',
    probes: null,
  };
  if (spec.options.visibleRowsOnly) notes.push('Only the rows that the accounts can see were validated.');
  if (!validation.metricsValidation && !validation.rowValidation) return { plan, notes };

  if (validation.metricsValidation) {
    const metrics = chooseMetrics(object, plan, lexes);
    notes.push(...metrics.notes);
    for (const { sql } of metrics.columns.flatMap((column) => column.metrics))
      for (const side of sideNames) await admit(side, sql[side]);
  }
  if (synchronization.strategy === 'checksum') await admit('source', synchronization.checksumExpression);
  const probes = await planProbes(access, object, plan, remembers ? notes : []);
  if (remembers) plan.probes = probes;
  else if (probes)
    notes.push('With no server, synchronization has no memory of earlier runs, so everything was validated.');

  // Were a column that need not be equal to place rows, equal rows could lie in different partitions.
  const mustAgree = (name: string): boolean =>
    spec.key.includes(name) || ((spec.columns?.includes(name) ?? true) && !isAccepting(spec, name));
  const usable = (partitionColumns: string[]): boolean =>
    partitionColumns.every(mustAgree) && canPartition({ ...plan, partitionColumns });
  // A repeated key shows only where its rows share a partition.
  const mayRepeat = validation.rowValidation && spec.key.length > 0 && !isUnique(tables.source, spec.key);
  const choices = mayRepeat && object.partitionColumns.length === 0 ? [spec.key, wanted] : [wanted, spec.key];
  plan.partitionColumns = choices.find(usable) ?? [];
  if (mayRepeat && plan.partitionColumns.some((name) => !spec.key.includes(name)))
    notes.push('A repeated key is reported only where its rows lie in one partition.');
  if (object.partitionColumns.length > 0 && plan.partitionColumns !== wanted) {
    const instead =
      plan.partitionColumns.length > 0
        ? `partitioned by ${quoteAll(plan.partitionColumns)}`
        : 'one partition';
    notes.push(
      `The two sides cannot be cut at the same values of ${quoteAll(wanted)}, so the table is ${instead}.`,
    );
  }
  if (sides.source.where ?? sides.target.where)
    notes.push('Only the rows within the WHERE clauses were validated.');
  return { plan, notes };
}
