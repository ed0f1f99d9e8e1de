import type { BatchBuilder, Field } from '../../core/values/batch';
import { parseClock } from '../../core/values/clock';
import { formatDecimal, parseDecimal } from '../../core/values/decimal';
import { formatMoment, parseMoment } from '../../core/values/moment';
import { formatFloat } from '../../core/values/number';
import { readUuid } from '../../core/values/spellings';
import { type Present, text } from '../../core/values/value';
import { toInstant, UTC } from '../../core/values/zone';
import { binaryCell } from '../shared/binary-cell';

export type Cell = null | bigint | number | string | Buffer;

/** Adds a cell in its column's form if it fits the column, else as what it is. */
export function addCell(batch: BatchBuilder, cell: Cell, field: Field): void {
  const { column } = field;
  if (cell === null) return batch.addNull();
  if (Buffer.isBuffer(cell) && column.type.kind === 'binary') return batch.addBytes(binaryCell(cell, field));
  const fitted = Buffer.isBuffer(cell) ? undefined : fit(cell, column.type.kind);
  if (fitted !== undefined) return batch.addText(fitted);
  const moment =
    typeof cell === 'string' && ['date', 'timestamp'].includes(column.type.kind)
      ? parseMoment(cell)
      : undefined;
  batch.addBoxed(
    moment
      ? { type: moment.offset === null ? 'Timestamp' : 'TimestampTz', value: String(cell) }
      : ownValue(cell),
  );
}

function fit(cell: bigint | number | string, kind: string): string | undefined {
  if (typeof cell === 'bigint') {
    return ['integer', 'decimal', 'json'].includes(kind) ||
      (kind === 'boolean' && (cell === 0n || cell === 1n))
      ? String(cell)
      : undefined;
  }
  if (typeof cell === 'number') {
    if (kind === 'float' || kind === 'json') return formatFloat(cell, 64);
    const exact = kind === 'decimal' ? parseDecimal(String(cell)) : undefined;
    return exact && formatDecimal(exact);
  }
  switch (kind) {
    case 'text':
    case 'json':
      return cell;
    case 'date':
      return /^\d{4}-\d\d-\d\d$/.test(cell) ? cell : undefined;
    case 'timestamp':
      return parseMoment(cell)?.offset === null ? cell : undefined;
    case 'time':
      return parseClock(cell)?.offset === null ? cell : undefined;
    case 'uuid':
      return /^[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}$/.test(cell) ? cell : undefined;
    default:
      return undefined;
  }
}

function ownValue(cell: NonNullable<Cell>): Present {
  if (typeof cell === 'bigint') return { type: 'Integer', value: String(cell) };
  if (typeof cell === 'number') return { type: 'Float', value: formatFloat(cell, 64) };
  return typeof cell === 'string' ? text(cell) : { type: 'Bytes', value: cell.toString('base64') };
}

export const KEY_FUNCTION = 'rowproof_key';

/** One spelling for a date, time or uuid, which a file may hold in many. Searches by key go through it. */
export function keySpelling(cell: Cell): Cell {
  if (cell === null || typeof cell === 'bigint' || typeof cell === 'number') return cell;
  const uuid = readUuid(ownValue(cell));
  if (uuid !== undefined || typeof cell !== 'string') return uuid ?? cell;
  const moment = parseMoment(cell);
  return moment
    ? formatMoment(toInstant(moment, UTC), 'timestamp')
    : (parseClock(cell)?.nanos.toString() ?? cell);
}
