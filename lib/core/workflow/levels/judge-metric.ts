import { compareDecimals, type Decimal, parseDecimal } from '../../values/decimal';
import { parseMoment, utcNanos } from '../../values/moment';
import { readBoolean, readNumber } from '../../values/number';
import { isNull, type Present, type Value } from '../../values/value';
import type { Both } from '../../side';
import type { MetricCheck } from '../results';
import type { ChosenMetric, MeasuredColumn } from './choose-metrics';

export interface Reading {
  value: Value;
  /** How far rounding alone may have moved it. */
  noise?: Decimal;
}

type Judgement = Pick<MetricCheck, 'result' | 'detail'>;

const EQUAL: Judgement = { result: 'SUCCESS', detail: null };
const DIFFERENT: Judgement = { result: 'FAILURE', detail: null };
/** Rowproof cannot know how a custom metric was rounded. */
const CUSTOM_NOISE = 1e-12;

function judgeNumbers(
  a: Decimal,
  b: Decimal,
  noises: Decimal[],
  relativeNoise: number,
  tolerance: number,
): Judgement {
  if (compareDecimals(a, b) === 0) return EQUAL;
  // Brought near 1, numbers of any size fit in a float.
  const power = Math.max(...[a, b].filter(({ digits }) => digits).map(({ exponent }) => exponent));
  const near = ({ negative, digits, exponent }: Decimal): number =>
    Number(`${negative ? '-' : ''}0.${digits}0e${exponent - power}`);
  const [gap, size] = [Math.abs(near(a) - near(b)), Math.max(Math.abs(near(a)), Math.abs(near(b)))];
  const noise = Math.max(relativeNoise * size, ...noises.map(near));
  if (noise > 0 && gap <= noise) return EQUAL;
  const by = gap === 0 ? '' : ` by ${Number(((gap / size) * 100).toPrecision(2))}%`;
  return tolerance > 0 && gap <= tolerance * size
    ? { result: 'WARNING', detail: `They differ${by}, which is within the tolerance.` }
    : { result: 'FAILURE', detail: `They differ${by}, which is beyond the tolerance.` };
}

/** A custom metric arrives as whatever text its database prints. */
function sameSpelledOut(a: Present, b: Present): boolean {
  const [x, y] = [parseMoment(a.value), parseMoment(b.value)];
  if (x && y) return utcNanos(x) === utcNanos(y);
  return readBoolean(a) !== undefined && readBoolean(a) === readBoolean(b);
}

function judgeValues(
  column: MeasuredColumn,
  metric: ChosenMetric,
  readings: Both<Reading>,
  tolerance: number,
): Judgement {
  const [a, b] = [readings.source.value, readings.target.value];
  if (isNull(a) || isNull(b)) return a.type === b.type ? EQUAL : DIFFERENT;
  const custom = metric.sql.source !== null || metric.sql.target !== null;
  const extreme = !custom && (metric.name === 'min' || metric.name === 'max');
  if (extreme ? column.comparator.compare(a, b) !== 'different' : a.value === b.value) return EQUAL;
  if (metric.textual || (extreme && (a.type === 'Text' || b.type === 'Text'))) return DIFFERENT;
  if (!custom && (metric.name === 'count' || metric.name === 'null_count'))
    return { result: 'FAILURE', detail: 'Counts of rows must be equal.' };

  const [x, y] = [a, b].map((value) => (custom ? parseDecimal(value.value) : readNumber(value)));
  if (typeof x !== 'object' || typeof y !== 'object')
    return custom && sameSpelledOut(a, b) ? EQUAL : DIFFERENT;
  const noises = [readings.source.noise, readings.target.noise].filter((noise) => noise !== undefined);
  const judged = judgeNumbers(x, y, noises, custom ? CUSTOM_NOISE : 0, tolerance);
  const fewer = compareDecimals(y, x) < 0 ? 'target' : 'source';
  const merged = metric.name === 'distinct_count' && column.coarser === fewer;
  return judged.result === 'FAILURE' && merged
    ? { result: 'WARNING', detail: `The ${fewer}'s type is coarser, so distinct values may have merged.` }
    : judged;
}

export function judgeMetric(
  column: MeasuredColumn,
  metric: ChosenMetric,
  readings: Both<Reading>,
  tolerance: number,
): Judgement {
  const judged = judgeValues(column, metric, readings, tolerance);
  return judged.result === 'FAILURE' && column.transformed
    ? { result: 'WARNING', detail: 'The column has accepted transformations, so the row level judges it.' }
    : judged;
}
