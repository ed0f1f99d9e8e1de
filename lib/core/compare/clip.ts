import type { ColumnDiff } from '../run/difference';
import { isNull, type Present, type Value } from '../values/value';

/** The most characters that a difference keeps of a cell that differs. */
export const MAX_DIFFERING_LENGTH = 32_768;
/** The most it keeps of the other cells of the row. */
export const MAX_CONTEXT_LENGTH = 1024;

export function firstDifference(a: string, b: string): number {
  let index = 0;
  while (index < a.length && a.charCodeAt(index) === b.charCodeAt(index)) index++;
  return index;
}

function clip(value: Present, limit: number, from: number): Present {
  if (value.value.length <= limit) return value;
  // Multiples of four keep Base64 readable.
  const offset = Math.max(0, from - (from % 4));
  // A slice would keep the whole text alive; a round trip through bytes copies it and mends a split pair.
  const part = Buffer.from(value.value.slice(offset, offset + limit)).toString();
  return { type: value.type, value: part, clipped: { offset, length: value.value.length } };
}

export function clipContext(value: Value): Value {
  return isNull(value) ? value : clip(value, MAX_CONTEXT_LENGTH, 0);
}

/** Keeps the part of a long value around the place where it first differs from the other. */
export function clipAround(value: Value, other: Value): Value {
  if (isNull(value) || value.value.length <= MAX_DIFFERING_LENGTH) return value;
  const place = isNull(other) ? 0 : firstDifference(value.value, other.value);
  return clip(value, MAX_DIFFERING_LENGTH, place - MAX_CONTEXT_LENGTH);
}

/** Whether either of the two values that were compared is clipped. */
export function keepsPart({ sourceValue, expectedValue = sourceValue, targetValue }: ColumnDiff): boolean {
  return 'clipped' in expectedValue || 'clipped' in targetValue;
}
