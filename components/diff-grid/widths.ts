import { at } from '@/lib/core/at';
import type { Layout, LayoutColumn } from '@/lib/core/run/summary';
import { sides } from '@/lib/core/side';
import { isNull, type Value } from '@/lib/core/values/value';
import { cellOf, type GridRow } from './grid-row';

export const CHARACTER_WIDTH = 7.25;
export const KEY_PADDING = 20;
/** Also leaves room for the mark of a cell that differs. */
export const CELL_PADDING = 40;
export const TICK_WIDTH = 36;
const TYPE_WIDTH = 120;
const MARK_WIDTH = 72;

const LONGEST = 60;
/** Text gives way down to this many characters before the halves scroll. Numbers and dates never do. */
const SHORTEST_TEXT = 12;
/** Once they scroll anyway, narrow columns gain nothing, and text gets up to this many. */
const SCROLLED_TEXT = 32;
const KEY_SHARE = 0.36;

/** The longest value seen so far in each key column and compared column. They only grow, so columns never jump back. */
export interface Lengths {
  key: number[];
  columns: number[];
}

export function isNumberType(type: string | undefined): boolean {
  return /^(?:\w*int(?:eger)?|decimal|numeric|float|double|real|money)\b/i.test(type ?? '');
}

function lengthOf(value: Value | undefined): number {
  return !value || isNull(value) ? 5 : Math.min(LONGEST, value.value.length || 10);
}

export function grownLengths(layout: Layout, rows: readonly GridRow[], before?: Lengths): Lengths {
  const longest = (least: number | undefined, values: (Value | undefined)[]): number =>
    Math.max(least ?? 0, ...values.map(lengthOf));
  const data = rows.filter(({ type }) => type !== 'SCHEMA_MISMATCH');
  return {
    key: layout.key.map(({ name }, index) =>
      longest(
        before?.key[index],
        data.map(({ key }) => key.get(name)),
      ),
    ),
    columns: layout.columns.map(({ name }, index) =>
      longest(
        before?.columns[index],
        data.flatMap((row) => sides.map((side) => cellOf(row, side, name, index).value)),
      ),
    ),
  };
}

interface Want {
  most: number;
  least: number;
}

function wantOf(
  { name, source, target }: LayoutColumn,
  length: number,
  padding: number,
  shortest = SHORTEST_TEXT,
): Want {
  const heading =
    Math.min(20, Math.max(name.length, target?.name.length ?? 0)) + (padding === CELL_PADDING ? 2 : 0);
  const most = Math.max(length, heading, 9);
  const whole = isNumberType(source?.type) || /date|time/i.test(source?.type ?? '');
  const pixels = (characters: number): number => Math.ceil(characters * CHARACTER_WIDTH + padding);
  return { most: pixels(most), least: pixels(whole ? most : Math.min(most, shortest)) };
}

function sum(numbers: readonly number[]): number {
  return numbers.reduce((total, number) => total + number, 0);
}

/** Takes what must be given up from the widest columns first. */
function fit(wants: Want[], room: number): number[] {
  const cappedAt = (cap: number): number[] =>
    wants.map(({ most, least }) => Math.max(least, Math.min(most, cap)));
  let cap = Math.max(0, ...wants.map(({ most }) => most));
  while (cap > 0 && sum(cappedAt(cap)) > room) cap -= 4;
  return cappedAt(cap);
}

export interface Widths {
  /** The frozen cell that names the type of difference. */
  type: number;
  key: number[];
  /** The frozen part that holds the key. */
  keyTotal: number;
  half: number;
  /** Of the shown ones, by their index in the layout. */
  columns: Record<string, number>;
  /** How far the halves can scroll. */
  overflow: number;
}

export function widthsOf(
  layout: Layout,
  lengths: Lengths,
  shown: readonly number[],
  gridWidth: number,
  { hasTicks, marked }: { hasTicks: boolean; marked: boolean },
): Widths {
  const type = TYPE_WIDTH + (marked ? MARK_WIDTH : 0);
  const keyRoom = gridWidth * KEY_SHARE;
  const wanted = fit(
    layout.key.map((column, index) => wantOf(column, lengths.key[index] ?? 0, KEY_PADDING)),
    keyRoom,
  );
  const key = wanted.map((width) => Math.floor(width * Math.min(1, keyRoom / sum(wanted))));
  const keyTotal = Math.max(100, sum(key));
  const half = Math.max(0, (gridWidth - (hasTicks ? TICK_WIDTH : 0) - type - keyTotal) / 2 - 1);

  const fitDownTo = (shortest: number): number[] =>
    fit(
      shown.map((index) =>
        wantOf(at(layout.columns, index), lengths.columns[index] ?? 0, CELL_PADDING, shortest),
      ),
      half,
      // A cell that is wider than its half could never be seen whole.
    ).map((width) => Math.min(width, Math.floor(half) || width));
  const tight = fitDownTo(SHORTEST_TEXT);
  const fitted = sum(tight) > half ? fitDownTo(SCROLLED_TEXT) : tight;
  const stretch = Math.max(1, half / (sum(fitted) || 1));
  return {
    type,
    key,
    keyTotal,
    half,
    columns: Object.fromEntries(
      shown.map((index, place) => [index, Math.floor(at(fitted, place) * stretch)]),
    ),
    overflow: gridWidth > 0 ? Math.max(0, Math.ceil(sum(fitted) - half)) : 0,
  };
}
