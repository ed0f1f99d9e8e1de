import type { CellComparator } from '../../compare/pair-columns';
import { normalizedPair } from '../../plan/adjust';
import type { PlanSide } from '../../plan/plan';
import { planColumn } from '../../plan/plan-column';
import { isAccepting, type RunSpec } from '../../run/spec';
import { type Both, bothSides, otherSide, type Side, sides as sideNames } from '../../side';
import type { Lexis } from '../../sql/tokens';
import { type Column, type ColumnType, isNumeric } from '../../table';
import { isOfType, readTypeName } from '../../types/type-names';
import { selectedColumns } from '../tables/resolve-entry';
import { fillTemplate } from '../tables/sql-text';
import type { CustomMetrics, WorkflowObject } from '../workflow';

const COUNTS = ['count', 'null_count'] as const;
const EXTREMES = ['min', 'max'] as const;
const MOMENTS = ['sum', 'avg', 'stddev', 'variance'] as const;

export type BuiltInMetric = (typeof COUNTS | typeof EXTREMES | typeof MOMENTS)[number] | 'distinct_count';

const ALIASES = new Map([
  ['average', 'avg'],
  ['count_null', 'null_count'],
  ['count_distinct', 'distinct_count'],
  ['standard_deviation', 'stddev'],
]);

type CustomMetric = CustomMetrics['metrics'][number];

export interface ChosenMetric {
  name: string;
  /** Null is the built-in metric of this name. */
  sql: Both<string | null>;
  /** Its results are compared as text, even where they read as numbers. */
  textual: boolean;
}

export interface MeasuredColumn {
  name: string;
  /** As they are compared, so normalized. */
  ends: Both<Column>;
  comparator: CellComparator;
  metrics: ChosenMetric[];
  /** The row level judges it, because its values are meant to differ. */
  transformed: boolean;
  /** The side, if any, that holds as one value what the other tells apart. */
  coarser?: Side;
}

export interface MetricPlan {
  columns: MeasuredColumn[];
  /** Columns that cannot be measured against each other. */
  faults: { column: string; result: 'FAILURE' | 'WARNING'; detail: string }[];
  notes: string[];
}

function builtInsOf(type: ColumnType): BuiltInMetric[] {
  if (isNumeric(type)) return [...COUNTS, 'distinct_count', ...EXTREMES, ...MOMENTS];
  if (type.kind === 'boolean') return [...COUNTS, 'distinct_count', 'sum'];
  if (['text', 'date', 'timestamp'].includes(type.kind) || (type.kind === 'time' && !type.zoned))
    return [...COUNTS, 'distinct_count', ...EXTREMES];
  return ['uuid', 'binary', 'bits'].includes(type.kind) ? [...COUNTS, 'distinct_count'] : [...COUNTS];
}

/** Whether a built-in metric of equal data is equal in both types. Text does not sort as the numbers or moments that it spells. */
function meansTheSame(metric: string, { source, target }: Both<Column>): boolean {
  const family = ({ type }: Column): string =>
    isNumeric(type) || type.kind === 'boolean' ? 'number' : type.kind === 'date' ? 'timestamp' : type.kind;
  return (COUNTS as readonly string[]).includes(metric) || family(source) === family(target);
}

/** A wall clock that is put back shows two instants as one time. */
function wallClockSide(ends: Both<Column>, sides: Both<PlanSide>): Side | undefined {
  const isZoned = ({ type }: Column): boolean => type.kind === 'timestamp' && type.zoned;
  return sideNames.find(
    (side) => !isZoned(ends[side]) && isZoned(ends[otherSide(side)]) && sides[side].zone !== 'UTC',
  );
}

export function chooseMetrics(
  object: WorkflowObject,
  { spec, sides }: { spec: RunSpec; sides: Both<PlanSide> },
  lexes: Both<Lexis>,
): MetricPlan {
  const plan: MetricPlan = { columns: [], faults: [], notes: [] };
  const oneSided = new Set<string>();

  function metricsOn(side: Side, own: Column, compared: Column): Map<string, CustomMetric | null> {
    const entries = object.customMetrics[side];
    const typed = entries.filter(({ datatype }) => isOfType(own, datatype));
    const custom = typed.length > 0 ? typed : entries.filter(({ datatype }) => datatype === 'DEFAULT');
    const dropped = object.validation.excludeMetrics ? MOMENTS : [];
    const builtIns = custom.some(({ replaceAll }) => replaceAll)
      ? []
      : builtInsOf(compared.type).filter((name) => !dropped.some((moment) => moment === name));
    const listed = new Map<string, CustomMetric | null>(builtIns.map((name) => [name, null]));
    for (const metric of custom.flatMap(({ metrics }) => metrics))
      listed.set(ALIASES.get(metric.name.toLowerCase()) ?? metric.name.toLowerCase(), metric);
    return listed;
  }

  const tables = bothSides((side) => sides[side].table);
  for (const column of selectedColumns(object, tables, spec)) {
    if (!column.source) continue;
    const compared = normalizedPair(column, sides);
    const decision = planColumn(compared, sides, spec.options);
    if (decision.action === 'mismatch')
      plan.faults.push({ column: column.name, result: 'FAILURE', detail: decision.detail });
    for (const { detail } of decision.action === 'skip' ? decision.notices : [])
      plan.faults.push({ column: column.name, result: 'WARNING', detail });
    if (decision.action !== 'compare' || !column.target || !compared.source) continue;
    const own = { source: column.source, target: column.target };
    const ends = { source: compared.source, target: decision.target };
    const listed = bothSides((side) => metricsOn(side, own[side], ends[side]));

    const metrics = [...new Set([...listed.source.keys(), ...listed.target.keys()])].flatMap((name) => {
      const given = bothSides((side) => listed[side].get(name));
      const custom = sideNames.flatMap((side) => given[side] ?? []);
      if (custom.some(({ query }) => query === null)) return [];
      if (given.source === undefined || given.target === undefined) {
        if (custom.length > 0) oneSided.add(name);
        return [];
      }
      if (custom.length === 0 && !meansTheSame(name, ends)) return [];
      const sql = bothSides((side) => {
        const query = given[side]?.query;
        return query ? fillTemplate(query, own[side].name, lexes[side], `${side} metric "${name}"`) : null;
      });
      const textual = custom.some(({ returnDatatype }) => readTypeName(returnDatatype ?? '').kind === 'text');
      return [{ name, sql, textual }];
    });
    const transformed = isAccepting(spec, column.name) && object.validation.rowValidation;
    const { comparator } = decision;
    const coarser = comparator.lossy ? 'target' : wallClockSide(ends, sides);
    plan.columns.push({ name: column.name, ends, comparator, metrics, transformed, coarser });
  }
  for (const name of oneSided)
    plan.notes.push(`The custom metric "${name}" was left out where only one side defines it.`);
  return plan;
}
