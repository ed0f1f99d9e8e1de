/** Applies a workflow's adjustments to a plan. A run that has none passes through unchanged. */
import { listChoices } from '../compare/comparator';
import type { CellComparator } from '../compare/pair-columns';
import type { AcceptedPair } from '../run/adjustments';
import { type Both, bothSides, type Side, sides as sideNames } from '../side';
import type { Column } from '../table';
import { compareDecimals, parseDecimal } from '../values/decimal';
import { parseMoment, utcNanos } from '../values/moment';
import { readBoolean, readNumber } from '../values/number';
import { isNull, text, type Value } from '../values/value';
import type { MappedColumn } from './map-columns';
import type { PlanSide } from './plan';

function normalized({ normalized: all }: PlanSide, column: Column): Column {
  return all?.find(({ name }) => name === column.name) ?? column;
}

/** The column as it is compared. */
export function normalizedPair(column: MappedColumn, sides: Both<PlanSide>): MappedColumn {
  return { ...column, ...bothSides((side) => column[side] && normalized(sides[side], column[side])) };
}

/** A normalized key column matches rows as an ordering expression does. */
export function withNormalizedKey(key: readonly Both<Column>[], sides: Both<PlanSide>): Both<PlanSide> {
  const matched = (side: Side): Column[] => key.map((columns) => normalized(sides[side], columns[side]));
  const changed = sideNames.some((side) => matched(side).some(({ expression }) => expression));
  return changed ? bothSides((side) => ({ ...sides[side], orderBy: matched(side) })) : sides;
}

/** Text must be exactly what the rule says; a number, a truth value or a moment may be spelled in any way. */
function isWritten(value: Value, written: string | null): boolean {
  if (isNull(value) || written === null) return isNull(value) && written === null;
  if (value.value === written) return true;
  switch (value.type) {
    case 'Boolean':
      return readBoolean(value) === readBoolean(text(written));
    case 'Integer':
    case 'Decimal':
    case 'Float':
    case 'Bits': {
      const truth = readBoolean(text(written));
      const [a, b] = [readNumber(value), parseDecimal(truth === undefined ? written : String(Number(truth)))];
      return typeof a === 'object' && b !== undefined && compareDecimals(a, b) === 0;
    }
    case 'Date':
    case 'Timestamp':
    case 'TimestampTz': {
      const [a, b] = [parseMoment(value.value), parseMoment(written)];
      return a !== undefined && b !== undefined && utcNanos(a) === utcNanos(b);
    }
    default:
      return false;
  }
}

export function accepting(comparator: CellComparator, pairs: readonly AcceptedPair[]): CellComparator {
  if (pairs.length === 0) return comparator;
  return {
    ...comparator,
    canonical: undefined,
    tolerates: listChoices(['an accepted transformation', comparator.tolerates]),
    compare(source, target) {
      const verdict = comparator.compare(source, target);
      const accepted =
        verdict === 'different' &&
        pairs.some((pair) => isWritten(source, pair.sourceValue) && isWritten(target, pair.targetValue));
      return accepted ? 'tolerated' : verdict;
    },
  };
}
