/** A sheet keeps dates, times and padded codes as numbers. Only the cell's format tells them apart. */
import { format, getFormatDateInfo, isDateFormat, isValidFormat } from 'numfmt';
import { formatDecimal, parseDecimal } from '../../../../core/values/decimal';
import { formatClock, formatMoment } from '../../../../core/values/moment';
import { readTruth } from '../../cells/booleans';
import { type DateSystem, readSerial, serialNanos } from '../../cells/dates';
import { EXCEL_DIGITS, hasLostDigits, PLAIN_INTEGER } from '../../cells/numbers';
import type { RawCell } from '../../raw-table';

export type NumberStyle =
  { kind: 'number' | 'boolean' | 'date' | 'time' | 'duration' } | { kind: 'code'; pattern: string };

/** Formats that a workbook names by number alone, those of East Asia and Thailand included. */
const BUILT_IN: [first: number, last: number, kind: 'date' | 'time' | 'duration'][] = [
  [14, 17, 'date'],
  [18, 21, 'time'],
  [22, 22, 'date'],
  [27, 31, 'date'],
  [32, 35, 'time'],
  [36, 36, 'date'],
  [45, 47, 'duration'],
  [50, 58, 'date'],
  [71, 74, 'date'],
];

export function styleOf(id: number, pattern: string | undefined): NumberStyle {
  if (pattern === undefined)
    return { kind: BUILT_IN.find(([first, last]) => id >= first && id <= last)?.[2] ?? 'number' };
  if (!isValidFormat(pattern)) return { kind: 'number' };
  if (/^00[0\\ -]*$/.test(pattern)) return { kind: 'code', pattern };
  // LibreOffice saves some booleans as numbers, under a format such as "TRUE";"TRUE";"FALSE".
  if (readTruth(format(pattern, 1)) === true && readTruth(format(pattern, 0)) === false)
    return { kind: 'boolean' };
  if (!isDateFormat(pattern)) return { kind: 'number' };
  const { year, month, day } = getFormatDateInfo(pattern);
  return { kind: year || month || day ? 'date' : /\[[hms]+\]/i.test(pattern) ? 'duration' : 'time' };
}

function plainNumber(stored: string): RawCell {
  const number = Number(stored);
  if (PLAIN_INTEGER.test(stored)) {
    const cut = !Number.isSafeInteger(number) && stored.replace(/^-|0+$/g, '').length <= EXCEL_DIGITS;
    return cut ? { type: 'Float', value: number.toExponential() } : { type: 'Integer', value: stored };
  }
  // A sheet stores 1.1 as 1.1000000000000001, and whole numbers exactly only up to 2^53.
  const exact = parseDecimal(String(number));
  if (!exact) return stored;
  if (!Number.isSafeInteger(number) && hasLostDigits(stored)) return { type: 'Float', value: stored };
  const value = formatDecimal(exact);
  if (Number.isSafeInteger(number)) return { type: 'Integer', value };
  return { type: exact.digits.length > EXCEL_DIGITS ? 'Float' : 'Decimal', value };
}

export function numberCell(
  stored: string,
  style: NumberStyle | undefined,
  system: DateSystem,
  trueDays: boolean,
): RawCell {
  if (!style || style.kind === 'number') return plainNumber(stored);
  const number = Number(stored);
  if (style.kind === 'boolean')
    return number === 0 || number === 1
      ? { type: 'Boolean', value: String(number === 1) }
      : plainNumber(stored);
  if (style.kind === 'code')
    return Number.isSafeInteger(number) && number >= 0 ? format(style.pattern, number) : plainNumber(stored);
  if (!(Math.abs(number) < 1e7)) return plainNumber(stored);
  if (
    style.kind === 'duration' ||
    (number >= 0 && number < 1 && (style.kind === 'time' || system === '1900'))
  ) {
    const nanos = Number(serialNanos(stored));
    return { type: 'Time', value: (nanos < 0 ? '-' : '') + formatClock(Math.abs(nanos)) };
  }
  const moment = readSerial(stored, system, trueDays);
  if (!moment) return plainNumber(stored);
  return moment.nanos === 0
    ? { type: 'Date', value: formatMoment(moment, 'date') }
    : { type: 'Timestamp', value: formatMoment(moment, 'timestamp') };
}
