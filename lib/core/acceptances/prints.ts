/** On the site an accepted row is tied to its values, by prints of them. No print is ever shown. */
import type { Difference } from '../run/difference';
import { isNull, type Row } from '../values/value';

/** Stands for a column's name where a row is on one side only. */
export const WHOLE_ROW = '';

/** 64 bits, from two multiplicative hashes that feed each other. */
export function printOfValues(label: string, values: Row): string {
  let [a, b] = [0x811c9dc5, 0x27d4eb2f];
  const mix = (code: number): void => {
    a = Math.imul(a ^ code, 0x9e3779b1);
    a ^= a >>> 15;
    b = Math.imul(b ^ (b >>> 13), 0x85ebca6b) + a;
    a = (a + b) | 0;
  };
  for (const text of [label, ...values.flatMap((v) => (isNull(v) ? v.type : [v.type, v.value]))]) {
    mix(text.length);
    for (let index = 0; index < text.length; index++) mix(text.charCodeAt(index));
  }
  return `${(a >>> 0).toString(36)}.${(b >>> 0).toString(36)}`;
}

/** Of a differing cell on both sides, or of the whole of a row that has no partner. */
export function printIn({ type, columnDiffs, rows, prints }: Difference, column: string): string {
  const ofWhole = prints?.find(([name]) => name === column)?.[1];
  const cell = columnDiffs.find((diff) => diff.column === column);
  if (ofWhole) return ofWhole;
  return cell
    ? printOfValues(column, [cell.sourceValue, cell.targetValue])
    : printOfValues(type, [...(rows.source ?? []), ...(rows.target ?? [])]);
}
