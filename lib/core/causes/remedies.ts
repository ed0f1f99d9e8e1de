import type { DifferenceType } from '../run/difference';
import type { RunOptions } from '../run/options';
import { sameValue, text } from '../values/value';
import type { CauseView } from './cause';
import type { Pattern, TimeUnit } from './pattern';

const SETTLE_SECONDS = 30;

const UNEXPLAINED: Record<DifferenceType, string> = {
  ROW_MISMATCH:
    'Look for missed updates, or for something else that writes to the target. Reconcile copies the source over them.',
  MISSING_IN_TARGET: "Look in the pipeline's log for rows that the target refused. Reconcile inserts them.",
  MISSING_IN_SOURCE:
    'Look for missed deletes, or for something else that writes to the target. Reconcile deletes them.',
  EXTRA_IN_TARGET:
    "Check that the entity's filter is the pipeline's, and that rows which stop matching it are deleted.",
  SCHEMA_MISMATCH: 'Change the table, or the column mapping.',
  DUPLICATE_KEY: 'Remove the extra rows and add a unique index, or choose a key that is unique.',
  NULL_KEY: 'Give these rows a key, or choose another key.',
};

function isZoneShift({ seconds, nanos }: { seconds: number; nanos: number }): boolean {
  return nanos === 0 && seconds % 900 === 0 && Math.abs(seconds) <= 14 * 3600;
}

const NUL_IS_LOST =
  'The pipeline or the target cannot hold NUL in text; PostgreSQL never can. Remove it from the source, or keep the column as bytes.';

const SOURCE_IS_SPOILED =
  'The target looks right and the source spoiled. Mend the source: a reconcile would copy the damage.';

export const KEYS_CHANGED =
  'These rows are on both sides under different keys, so waiting will not help. Stop the pipeline from changing keys, then reconcile both kinds of row.';

export function suggestionFor(pattern: Pattern, type: DifferenceType): string {
  switch (pattern.cause) {
    case 'TIME_SHIFT':
      return isZoneShift(pattern)
        ? "Check the time zone of the pipeline's sessions and of both connections here. If the target is wrong, reconcile."
        : 'Look for date arithmetic or a wrong epoch in the pipeline, then reconcile.';
    case 'TRUNCATED':
      return pattern.unit === 'NUL'
        ? NUL_IS_LOST
        : "Widen the target column, or the pipeline's limit for it, then reconcile.";
    case 'ROUNDED':
      return 'Look for a cast or a narrower type in the pipeline, then reconcile.';
    case 'SCALED':
      return 'Look for a change of unit in the pipeline. If it is meant, leave the column out of the comparison; if not, reconcile.';
    case 'LETTER_CASE':
      return 'If the pipeline is meant to change case, give the entity that field function; if not, reconcile.';
    case 'WHITESPACE':
      return 'Look for trimming, padding or a change of line endings in the pipeline, then reconcile.';
    case 'ENCODING':
      if (pattern.side === 'source') return SOURCE_IS_SPOILED;
      if (pattern.how === 'NUL') return NUL_IS_LOST;
      return pattern.how === 'composed'
        ? 'Look for Unicode normalisation in the pipeline, then reconcile.'
        : "Use four-byte UTF-8 for the target column and on the pipeline's connections, then reconcile.";
    case 'ESCAPES_LOST':
      return pattern.side === 'source'
        ? "Either the source's load read backslashes as escapes, or the pipeline escaped them twice. See which side is right before you reconcile."
        : 'The load read backslashes as escapes. Make it escape them or bind its values, then reconcile.';
    case 'NULL_REPLACED':
      return pattern.side === 'target'
        ? 'Let the target column hold NULL, and stop the pipeline from filling in a default. Then reconcile.'
        : 'Make the pipeline tell empty text from NULL, as a file format may not. Then reconcile.';
    case 'BECAME_NULL':
      return 'The pipeline left the column out, or dropped values that it could not convert. Mend it, then reconcile.';
    case 'CONSTANT_VALUE':
      return "The target's default, a trigger or a limit of its type replaced the values. Make the pipeline write them, then reconcile.";
    case 'WRAPPED':
      return 'Widen the target column, and make the pipeline read the integer with the right width and sign. Then reconcile.';
    case 'DOUBLE_ENCODED':
      return pattern.side === 'source'
        ? SOURCE_IS_SPOILED
        : 'The pipeline wrote the encoded form as if it were the value. Make it pass the value as it is, then reconcile.';
    case 'VALUE_MAPPED':
      return 'Look for a lookup table or reordered enum. If it is meant, leave the column out of the comparison; if not, reconcile.';
    case 'COLUMNS_SWAPPED':
      return "Check the pipeline's column order. If the swap is meant, change the entity's column mapping; if not, reconcile.";
    case 'KEY_RANGE_MISSING':
      if (type === 'MISSING_IN_SOURCE')
        return 'A bulk delete on the source may not have been replicated. If the target is not an archive, reconcile.';
      return pattern.everyRow
        ? 'The first load has not run, or the target was emptied. Load it again, or reconcile.'
        : 'A batch or a chunk of the first load probably failed. Load that range again, or reconcile.';
    case 'NEWEST_ROWS_MISSING':
      return 'Replication is behind or has stopped. Check it before you reconcile, or it may insert these rows again.';
    case 'UNEXPLAINED':
      return UNEXPLAINED[type];
  }
}

type Tolerance = [label: string, options: Partial<RunOptions>];

const CUTS: Partial<Record<TimeUnit, Tolerance>> = {
  millisecond: ['to the millisecond', { temporalPrecision: 'MILLIS' }],
  second: ['ignoring fractions of a second', { timestampMode: 'IGNORE_FRACTIONS' }],
  day: ['ignoring the time of day', { timestampMode: 'IGNORE_TIME' }],
};

function optionFor(pattern: Pattern, { stringMode }: RunOptions): Tolerance | false {
  const modeFor = (trims: boolean, ignoresCase: boolean): Partial<RunOptions> => {
    const [trim, fold] = [trims || stringMode.includes('TRIM'), ignoresCase || stringMode.includes('CASE')];
    return { stringMode: trim && fold ? 'TRIM_IGNORE_CASE' : trim ? 'TRIM' : 'IGNORE_CASE' };
  };
  switch (pattern.cause) {
    case 'TIME_SHIFT':
      if (pattern.of !== 'timestamps' || !isZoneShift(pattern)) return false;
      return ['tolerating time zone shifts', { tolerateTimezoneShift: true }];
    case 'LETTER_CASE':
      return ['ignoring letter case', modeFor(pattern.trimmed, true)];
    case 'WHITESPACE':
      if (pattern.where === 'line endings')
        return ['with the lenient profile', { comparisonProfile: 'LENIENT' }];
      return pattern.where === 'ends' && ['trimming text', modeFor(true, false)];
    case 'NULL_REPLACED':
      return (
        sameValue(pattern.value, text('')) && ['taking empty text for NULL', { nullEqualsEmptyString: true }]
      );
    case 'ROUNDED': {
      const { to, way, float } = pattern;
      // These options cut both sides, so they do not cover a time that was rounded up.
      if (typeof to === 'string') return way === 'down' && (CUTS[to] ?? false);
      const floatAbsoluteTolerance = Number(`1e${-to}`);
      return (
        float === true && [`with a float tolerance of ${floatAbsoluteTolerance}`, { floatAbsoluteTolerance }]
      );
    }
    case 'NEWEST_ROWS_MISSING':
      return [`waiting ${SETTLE_SECONDS} s for replication`, { settleSeconds: SETTLE_SECONDS }];
    default:
      return false;
  }
}

/** Null when there is no such option, or the run already had it. */
export function toleranceFor(pattern: Pattern, used: RunOptions): CauseView['tolerate'] {
  const tolerance = optionFor(pattern, used);
  if (!tolerance) return null;
  const [label, options] = tolerance as [string, NonNullable<CauseView['tolerate']>['options']];
  const had = ([name, value]: [string, unknown]): boolean => {
    const before = used[name as keyof RunOptions];
    return typeof value === 'number' ? Number(before) >= value : before === value;
  };
  return Object.entries(options).every(had) ? null : { label: `Run again ${label}`, options };
}
