/** The metrics level of one partition. Counts and extremes come first, because they decide how sums are guarded. */
import type { KeyRange, Session } from '../../connectors/connector';
import type { Measure } from '../../connectors/shared/measures';
import { RowproofError } from '../../core/errors';
import type { TableRead } from '../../core/plan/plan';
import { awaitBoth, type Both, bothSides, type Side } from '../../core/side';
import { isNumeric } from '../../core/table';
import { formatDecimal } from '../../core/values/decimal';
import { isNull, type Value } from '../../core/values/value';
import type { MeasuredColumn, MetricPlan } from '../../core/workflow/levels/choose-metrics';
import { judgeMetric, type Reading } from '../../core/workflow/levels/judge-metric';
import { readMoments, type Spread, spreadOf } from '../../core/workflow/levels/moments';
import { shownValue } from '../../core/workflow/levels/row-checks';
import { checkRowCount } from '../../core/workflow/levels/schema-checks';
import type { MetricCheck } from '../../core/workflow/results';
import type { WorkflowObject } from '../../core/workflow/workflow';
import { partsOf } from './partitions';
import type { TablePlan } from './table-plan';

export type PartitionMetric = Omit<MetricCheck, 'partition'>;

type Wanted = [name: string, measure: Measure][];
type Measured = Map<string, Value | undefined>;

const SUMS = ['sum', 'avg'];
const SPREADS = ['stddev', 'variance'];
const UNMEASURED = { source: null, target: null };
const MOST_IN_64_BITS = 9e18;

/** Answers each list of measures with a map by their names. */
async function measureAll(session: Session, read: TableRead, lists: Wanted[]): Promise<Measured[]> {
  if (!session.measure)
    throw new RowproofError(
      'INVALID_INPUT',
      'This kind of database computes no metrics. Set metricsValidation to false.',
    );
  const measures = lists.flat().map(([, measure]) => measure);
  const values = await session.measure(read, measures);
  let next = 0;
  return lists.map((list) => new Map(list.map(([name]) => [name, values[next++]])));
}

function wants({ metrics }: MeasuredColumn, side: Side, names: string[]): boolean {
  return metrics.some(({ name, sql }) => sql[side] === null && names.includes(name));
}

function firstMeasures(measured: MeasuredColumn, side: Side): Wanted {
  const column = measured.ends[side];
  const summed = isNumeric(column.type) && wants(measured, side, [...SUMS, ...SPREADS]);
  const wanted: Wanted = [['count', { kind: 'count', column }]];
  for (const kind of ['min', 'max'] as const)
    if (summed || wants(measured, side, [kind])) wanted.push([kind, { kind, column }]);
  if (wants(measured, side, ['distinct_count']))
    wanted.push(['distinct_count', { kind: 'distinct', column }]);
  for (const { name, sql } of measured.metrics)
    if (sql[side] !== null) wanted.push([`custom ${name}`, { kind: 'custom', sql: sql[side] }]);
  return wanted;
}

function secondMeasures(measured: MeasuredColumn, side: Side, spread: Spread, large: boolean): Wanted {
  const guard = { shrink: spread.shrink, low: formatDecimal(spread.low[side]), large };
  const given = { column: measured.ends[side], guard };
  const wanted: Wanted = [];
  if (wants(measured, side, SUMS)) wanted.push(['sum', { kind: 'sum', ...given }]);
  if (wants(measured, side, SPREADS)) wanted.push(['variance', { kind: 'variance', ...given }]);
  return wanted;
}

function countIn(measured: Measured | undefined): number {
  const value = measured?.get('count');
  return value && !isNull(value) ? Number(value.value) : 0;
}

export async function measurePartition(
  sessions: Both<Session>,
  object: WorkflowObject,
  plan: TablePlan,
  { columns, faults }: MetricPlan,
  range: KeyRange,
): Promise<{ checks: PartitionMetric[]; rows: Both<number> }> {
  const parts = partsOf(plan, range);
  const measure = (side: Side, lists: Wanted[]): Promise<Measured[]> => {
    const { table, where } = plan.sides[side];
    return measureAll(sessions[side], { table, where, fields: [], key: [], part: parts[side] }, lists);
  };
  const guarded = object.validation.applyMetricColumnModifier;

  const first = await awaitBoth((side) =>
    measure(side, [...columns.map((column) => firstMeasures(column, side)), [['count', { kind: 'rows' }]]]),
  );
  const rows = bothSides((side) => countIn(first[side].at(-1)));
  const spreads = columns.map(({ ends }, index) =>
    spreadOf(
      bothSides((side) => (isNumeric(ends[side].type) ? Object.fromEntries(first[side][index] ?? []) : {})),
      guarded,
    ),
  );
  const second = await awaitBoth((side) => {
    const lists = columns.map((column, index) => {
      const spread = spreads[index];
      if (!spread) return [];
      return secondMeasures(column, side, spread, guarded && spread.size * rows[side] > MOST_IN_64_BITS);
    });
    return measure(side, lists);
  });

  function readingsOf(column: MeasuredColumn, index: number, side: Side): Map<string, Reading> {
    const [measured, spread] = [first[side][index], spreads[index]];
    const count = countIn(measured);
    return new Map<string, Reading>([
      ...[...(measured ?? [])].flatMap(([name, value]) => (value ? [[name, { value }] as const] : [])),
      ['null_count', { value: { type: 'Integer', value: String(rows[side] - count) } }],
      ...(spread
        ? readMoments(column.ends, spread, count, Object.fromEntries(second[side][index] ?? []))
        : []),
    ]);
  }
  const checks = columns.flatMap((column, index) => {
    const all = bothSides((side) => readingsOf(column, index, side));
    return column.metrics.flatMap((metric): PartitionMetric[] => {
      const { source, target } = bothSides((side) =>
        all[side].get(metric.sql[side] === null ? metric.name : `custom ${metric.name}`),
      );
      if (!source || !target) {
        const detail = spreads[index]
          ? 'One of the databases cannot compute this.'
          : 'Not computed: the column holds NaN, an infinity or something that is no number.';
        return [{ column: column.name, metric: metric.name, ...UNMEASURED, result: 'WARNING', detail }];
      }
      const shown = { source: shownValue(source.value), target: shownValue(target.value) };
      const judged = judgeMetric(column, metric, { source, target }, object.tolerance);
      return [{ column: column.name, metric: metric.name, ...shown, ...judged }];
    });
  });
  const rowCount = { metric: 'row_count', ...checkRowCount(rows, 'Counts of rows must be equal.') };
  const unmeasured = faults.map((fault) => ({ ...fault, metric: 'count', ...UNMEASURED }));
  return { rows, checks: [rowCount, ...unmeasured, ...checks] };
}
