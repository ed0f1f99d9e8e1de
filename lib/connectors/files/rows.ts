import { at } from '../../core/at';
import { joinKeyParts, planKeyPart } from '../../core/compare/key-parts';
import type { TableRead } from '../../core/plan/plan';
import { type Batch, cellAt, type Field } from '../../core/values/batch';
import { fits, isNull, NULL, type Row } from '../../core/values/value';
import { UTC } from '../../core/values/zone';
import type { Selection } from '../connector';
import { batchOf, type FieldReader, readersOf } from './batches';
import type { RawRow } from './raw-table';
import { unreadable } from './refusals';
import type { Survey } from './survey';

/** An ordered read goes through the file once for this many rows. Runs never ask for one: the engine sorts. */
const ROWS_PER_PASS = 50_000;

export function batcherOf(survey: Survey, { table }: TableRead, fields: Field[]): (rows: RawRow[]) => Batch {
  const readers = readersOf(survey, table, fields);
  return (rows) => batchOf(rows, readers);
}

/** Text in key order, or undefined for a key with a NULL in it. */
export function keyEncoder(fields: Field[]): (key: Row) => string | undefined {
  const parts = fields.map(({ column: { name, type } }) => {
    const part = planKeyPart({ source: { type, zone: UTC }, target: { type, zone: UTC } });
    if (!part) throw unreadable(`The column "${name}" cannot be searched.`);
    return part;
  });
  return (key) => {
    const encoded = key.map((value, place) => (isNull(value) ? undefined : at(parts, place).encode(value)));
    return encoded.every((part) => part !== undefined) ? joinKeyParts(encoded) : undefined;
  };
}

/** Where a type has one spelling for each value, most rows are ruled out by their text alone. */
function firstPartTest(
  { field, read }: FieldReader,
  among: readonly Row[],
): ((row: RawRow) => boolean) | undefined {
  const { type } = field.column;
  const firsts = among.flatMap(([value = NULL]) => (isNull(value) ? [] : [value]));
  if (!/^(?:integer|text)$/.test(type.kind) || !firsts.every((value) => fits(value, type))) return undefined;
  const texts = new Set(firsts.map(({ value }) => value));
  return (row) => {
    const cell = read(row);
    return typeof cell !== 'string' || texts.has(cell);
  };
}

interface Keyed {
  key: string | undefined;
  row: RawRow;
}

async function* selected(
  survey: Survey,
  read: TableRead,
  { keys, among }: Selection,
): AsyncGenerator<Keyed[]> {
  const fields = read.key.map((index) => at(read.fields, index));
  const [readers, encode] = [readersOf(survey, read.table, fields), keyEncoder(fields)];
  const wanted = among && new Set(among.map(encode));
  const [after, through] =
    typeof keys === 'object' ? [keys.after, keys.through].map((end) => end && encode(end)) : [];
  const takes = (key: string | undefined): boolean =>
    key === undefined
      ? !wanted && typeof keys !== 'object'
      : keys !== 'null' && (wanted?.has(key) ?? true) && key > (after ?? '') && key <= (through ?? key);
  const mayBeWanted = among && firstPartTest(at(readers, 0), among);
  for await (const block of survey.blocks()) {
    const rows = mayBeWanted ? block.filter(mayBeWanted) : block;
    const batch = batchOf(rows, readers);
    yield rows
      .map((row, place) => ({
        row,
        key: encode(fields.map((_, part) => cellAt(batch, place, part, fields))),
      }))
      .filter(({ key }) => takes(key));
  }
}

function byKey({ key: a = '', row: x }: Keyed, { key: b = '', row: y }: Keyed): number {
  return a === b ? x.number - y.number : a < b ? -1 : 1;
}

async function* inKeyOrder(pass: () => AsyncIterable<Keyed[]>): AsyncGenerator<Keyed[]> {
  for (let last: Keyed | undefined; ;) {
    let least: Keyed[] = [];
    for await (const block of pass()) {
      for (const one of block) if (!last || byKey(one, last) > 0) least.push(one);
      if (least.length > 2 * ROWS_PER_PASS) least = least.sort(byKey).slice(0, ROWS_PER_PASS);
    }
    least = least.sort(byKey).slice(0, ROWS_PER_PASS);
    yield least;
    if (least.length < ROWS_PER_PASS) return;
    last = least.at(-1);
  }
}

async function* rowsOf(
  survey: Survey,
  read: TableRead,
  selection: Selection,
  order: 'key' | 'any',
): AsyncGenerator<RawRow[]> {
  if (order === 'any' && !selection.keys && !selection.among) return yield* survey.blocks();
  const pass = (): AsyncIterable<Keyed[]> => selected(survey, read, selection);
  for await (const block of order === 'key' ? inKeyOrder(pass) : pass()) yield block.map(({ row }) => row);
}

/** `proceed` is called between blocks, and may throw to stop the reading. */
export async function* scanFile(
  survey: Survey,
  read: TableRead,
  selection: Selection,
  order: 'key' | 'any',
  proceed: () => void,
): AsyncGenerator<Batch> {
  const toBatch = batcherOf(survey, read, read.fields);
  let left = selection.limit ?? Infinity;
  for await (const rows of rowsOf(survey, read, selection, order)) {
    proceed();
    if (rows.length > 0) yield toBatch(rows.length > left ? rows.slice(0, left) : rows);
    if ((left -= rows.length) <= 0) return;
  }
}
