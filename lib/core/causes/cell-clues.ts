import { isNull, type Present, type Value } from '../values/value';
import type { ColumnFacts } from './column-facts';
import type { Clue } from './pattern';
import { roundingClues } from './rounding';
import { textClues } from './text-clues';
import { timeClues } from './time-clues';
import { wrappingClues } from './wrapping';

/** Longer values are not quoted in a sentence, and are neither defaults nor codes. */
export const LONGEST_QUOTED = 100;

const TEMPORAL = new Set(['Date', 'Time', 'Timestamp', 'TimestampTz', 'Text']);
const PLACEHOLDER =
  /^(?:\s*|-+|\?|\\N|n\/?a|null|none|nan|unknown|\{\}|\[\]|0{8}(?:-0{4}){3}-0{12}|(?:0000-00-00|(?:0001|1753|1900|1970)-01-01|9999-12-31).*)$/i;
const ZERO = /^(?:0(?:\.0+)?|-1|false|00:00:00(?:\.0+)?)$/;

function nullClue(value: Present, side: 'source' | 'target'): Clue {
  const telling = PLACEHOLDER.test(value.value);
  return {
    pattern: { cause: 'NULL_REPLACED', value, side },
    chance: telling ? 1e-4 : 0.15,
    // A column of few values offers few to choose from.
    among: { pool: 'null', chance: telling ? 0.01 : 0.35 },
    cost: telling ? 1 : 3,
    enough: telling || ZERO.test(value.value) ? 1 : 2,
  };
}

/** Every pattern that one pair of whole values fits by itself. `numeric` says that both are numerals. */
export function cellClues(source: Value, target: Value, numeric: boolean, facts: ColumnFacts): Clue[] {
  if (isNull(source))
    return isNull(target) || target.value.length > LONGEST_QUOTED ? [] : [nullClue(target, 'target')];
  if (isNull(target))
    return source.type === 'Text' && source.value === '' ? [nullClue(source, 'source')] : [];
  const own = numeric
    ? roundingClues(source.value, target.value, facts.floatDigits !== null).concat(
        wrappingClues(source.value, target.value),
      )
    : TEMPORAL.has(source.type) && TEMPORAL.has(target.type) && timeClues(source, target, facts);
  if (numeric && source.type !== 'Text') return own || [];
  const textual = textClues(source, target, facts);
  return own && own.length > 0 ? (textual.length > 0 ? own.concat(textual) : own) : textual;
}
