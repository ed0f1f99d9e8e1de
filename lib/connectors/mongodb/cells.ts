/** Turns documents into rows. A value that is not of its column's type is delivered as what it is. */
import { at } from '../../core/at';
import type { TableRead } from '../../core/plan/plan';
import type { Column, ColumnType } from '../../core/table';
import { type Batch, BatchBuilder, type Field, rowAt } from '../../core/values/batch';
import { formatClock, formatMoment, momentAt } from '../../core/values/moment';
import { formatFloat } from '../../core/values/number';
import { formatUuid } from '../../core/values/spellings';
import { type Present, type Row, text } from '../../core/values/value';
import { binaryCell } from '../shared/binary-cell';
import { type Element, Finder, isNullType, NUMBER_TYPES } from './elements';
import { jsonOf, NANOS_PER_MILLI } from './json';
import { numberText, plainNumber } from './numbers';
import { nameOf, type Path, pathOf } from './paths';

const WHOLE = /^-?\d+$/;

const MILLIS_PER_DAY = 86_400_000;
const MOST_DAYS = 50_000;
/** Spelling a day costs more than all else in a row, and rows share their days. */
const days = new Map<number, string>();

function clockOf({ bytes, start }: Element, offset: 0 | null): string {
  const millis = bytes.readInt32LE(start + 4) * 2 ** 32 + bytes.readUInt32LE(start);
  if (offset === 0 || millis < 0 || !Number.isSafeInteger(millis))
    return formatMoment(momentAt(bytes.readBigInt64LE(start) * NANOS_PER_MILLI, offset), 'timestamp');
  const time = millis % MILLIS_PER_DAY;
  const day =
    days.get(millis - time) ?? formatMoment(momentAt(BigInt(millis) * NANOS_PER_MILLI, null), 'date');
  if (days.size < MOST_DAYS) days.set(millis - time, day);
  return `${day} ${formatClock(time * 1e6)}`;
}

/** Other subtypes say that the bytes mean something more. */
function plainBytes({ type, bytes, start, end }: Element): Buffer | undefined {
  return type === 'binData' && bytes[start + 4] === 0 ? bytes.subarray(start + 5, end) : undefined;
}

function fitNumber(element: Element, kind: ColumnType['kind']): string | undefined {
  if (kind === 'float' && element.type === 'double')
    return formatFloat(element.bytes.readDoubleLE(element.start), 64);
  const number = numberText(element);
  if (kind === 'decimal') return number.includes('e') ? undefined : number;
  const plain = WHOLE.test(number) ? number : plainNumber(number);
  if (kind === 'float') return String(Number(plain)) === plain ? plain : undefined;
  return kind === 'integer' && WHOLE.test(plain) ? plain : undefined;
}

/** The cell's text, if the element is of the column's type. */
function fit(element: Element, { type: { kind }, storage }: Column): string | undefined {
  const { type, bytes, start, end } = element;
  if (kind === 'json') return jsonOf(element, storage.facesField !== undefined);
  if (NUMBER_TYPES.includes(type)) return fitNumber(element, kind);
  if (type === 'objectId' && kind === 'text') return bytes.toString('hex', start, end);
  if (type === 'bool' && kind === 'boolean') return bytes[start] === 0 ? '0' : '1';
  if (type === 'date' && kind === 'timestamp') return clockOf(element, null);
  return type === 'uuid' && kind === 'uuid' ? formatUuid(bytes.toString('hex', start + 5, end)) : undefined;
}

/** Spelled so that nothing else has its text, and so that a search can read it back. */
function opaque(element: Element): Present {
  const { type, bytes, start, end } = element;
  const value =
    type === 'objectId' ? `ObjectId("${bytes.toString('hex', start, end)}")` : `${type}(${jsonOf(element)})`;
  return { type: 'Opaque', value };
}

/** Against another collection a double is an exact number, so that no Long is rounded to meet it. */
function ownValue(element: Element, facesField = false): Present {
  const { type, bytes, start, end } = element;
  if (type === 'string') return text(bytes.toString('utf8', start + 4, end - 1));
  if (type === 'double' && !facesField)
    return { type: 'Float', value: formatFloat(bytes.readDoubleLE(start), 64) };
  if (NUMBER_TYPES.includes(type))
    return { type: type === 'int' || type === 'long' ? 'Integer' : 'Decimal', value: numberText(element) };
  if (type === 'bool') return { type: 'Boolean', value: String(bytes[start] !== 0) };
  if (type === 'date') return { type: 'TimestampTz', value: clockOf(element, 0) };
  if (type === 'object' || type === 'array') return { type: 'Json', value: jsonOf(element, facesField) };
  if (type === 'uuid') return { type: 'Uuid', value: formatUuid(bytes.toString('hex', start + 5, end)) };
  const plain = plainBytes(element);
  return plain ? { type: 'Bytes', value: plain.toString('base64') } : opaque(element);
}

/** Keys are matched by their text, in which true would be 1, and a string might be a date. */
function keyValue(element: Element, kind: ColumnType['kind']): Present {
  const numeric = ['integer', 'decimal', 'float', 'dynamic'].includes(kind);
  if (NUMBER_TYPES.includes(element.type) && kind !== 'boolean') {
    const value = numberText(element);
    if (WHOLE.test(value)) return { type: 'Integer', value };
    return numeric ? ownValue(element) : opaque(element);
  }
  const distinct = element.type === 'string' ? numeric : element.type === 'date' && kind === 'dynamic';
  return distinct ? ownValue(element) : opaque(element);
}

function addElement(batch: BatchBuilder, element: Element, field: Field, isKey: boolean): void {
  const { kind } = field.column.type;
  if (isNullType(element.type)) return batch.addNull();
  if (kind === 'text' && element.type === 'string')
    return batch.addBytes(element.bytes.subarray(element.start + 4, element.end - 1));
  const bytes = kind === 'binary' ? plainBytes(element) : undefined;
  if (bytes) return batch.addBytes(binaryCell(bytes, field));
  const fitted = fit(element, field.column);
  if (fitted !== undefined) batch.addText(fitted);
  else
    batch.addBoxed(
      isKey ? keyValue(element, kind) : ownValue(element, field.column.storage.facesField !== undefined),
    );
}

/** For a path that ends at `last`, short of its field. */
function addAbsent(batch: BatchBuilder, last: Element | undefined, reached: Path, next: string): void {
  const beyondEnd = last?.type === 'array' && /^\d+$/.test(next);
  if (!last || last.type === 'object' || isNullType(last.type) || beyondEnd) return batch.addNull();
  batch.addBoxed({ type: 'Opaque', value: `"${nameOf(reached)}" is of type ${last.type}, not a document` });
}

export type Cells = Pick<TableRead, 'fields' | 'key'>;

/** A missing field is NULL. The column with an empty path is the document's image. */
export function batchOf({ fields, key }: Cells, documents: readonly Buffer[]): Batch {
  const batch = new BatchBuilder(fields.length);
  const finder = new Finder();
  const cells = fields.map((field, index) => {
    const path = pathOf(field.column);
    const slots = finder.seek(path);
    return { field, path, slots, own: slots.at(-1), isKey: key.includes(index) };
  });
  for (const document of documents) {
    const found = finder.find(document);
    for (const { field, path, slots, own, isKey } of cells) {
      const element = own === undefined ? undefined : found[own];
      if (element) addElement(batch, element, field, isKey);
      else if (own === undefined) batch.addBytes(document);
      else {
        const depth = slots.findIndex((slot) => !found[slot]);
        addAbsent(
          batch,
          depth > 0 ? found[at(slots, depth - 1)] : undefined,
          path.slice(0, depth),
          at(path, depth),
        );
      }
    }
  }
  return batch.build();
}

export function rowsOf(cells: Cells, documents: readonly Buffer[]): Row[] {
  const batch = batchOf(cells, documents);
  return documents.map((_, row) => rowAt(batch, row, cells.fields));
}

export function keysOf({ fields, key }: Cells, documents: readonly Buffer[]): Row[] {
  const keyFields = key.flatMap((index) => fields[index] ?? []);
  return rowsOf({ fields: keyFields, key: keyFields.map((_, index) => index) }, documents);
}
