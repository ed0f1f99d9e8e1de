import { randomBytes, randomUUID } from 'node:crypto';
import type { Session } from '../../connectors/connector';
import type { Fix } from '../../core/reconcile/decide-fix';
import type { TemporaryValue } from '../../core/reconcile/untangle';
import type { Column, TableShape } from '../../core/table';
import { formatDecimal, truncateDecimal } from '../../core/values/decimal';
import { DAY, formatMoment, momentAt, parseMoment, wallNanos } from '../../core/values/moment';
import { readNumber } from '../../core/values/number';
import { isNull, text, type Value, valueTypeOf } from '../../core/values/value';

const PREFIX_LETTERS = 8;
const MARKS = '~^|_=+@#%&*!';

/** Numbers and dates are counted on from the largest one, in whole units or whole days. */
function ordinalOf(value: Value): bigint | undefined {
  if (isNull(value)) return undefined;
  const moment = parseMoment(value.value);
  if (moment) return wallNanos(moment) / DAY;
  const number = readNumber(value);
  return typeof number === 'object' && number.exponent < 100
    ? BigInt(formatDecimal(truncateDecimal(number, 0)))
    : undefined;
}

/** Values on which a unique column can wait while two rows swap theirs. They never outlive the transaction. */
export async function temporaryValues(
  session: Session,
  table: TableShape,
  fixes: readonly Fix[],
): Promise<TemporaryValue> {
  const counted = ['integer', 'decimal', 'float', 'date', 'timestamp'];
  const highest = new Map<Column, bigint>();
  for (const column of table.columns) {
    const unique = table.indexes.some((index) => index.unique && index.columns.includes(column.name));
    if (!unique || !counted.includes(column.type.kind)) continue;
    const incoming = fixes.flatMap(({ values }) =>
      values.filter(([written]) => written === column).map(([, value]) => value),
    );
    const ordinals = [await session.largest(table, column), ...incoming].map(
      (value) => ordinalOf(value) ?? 0n,
    );
    highest.set(column, ordinals.reduce((a, b) => (a > b ? a : b)) + 1n);
  }

  const modelOf = (column: Column): string | undefined => {
    for (const { values } of fixes)
      for (const [written, value] of values) if (written === column && !isNull(value)) return value.value;
    return undefined;
  };
  let made = 0;
  return (column) => {
    const { type } = column;
    if (type.kind === 'dynamic') return text(randomUUID());
    if (type.kind === 'uuid') return { type: 'Uuid', value: randomUUID() };
    if (type.kind === 'binary')
      return { type: 'Bytes', value: randomBytes(Math.min(type.length ?? 16, 16)).toString('base64') };
    const model = type.kind === 'text' ? modelOf(column) : undefined;
    // A real value with letters before it meets most checks on the column's form.
    if (
      type.kind === 'text' &&
      model !== undefined &&
      model.length + PREFIX_LETTERS <= (type.length ?? Infinity)
    ) {
      return text(
        Array.from(randomBytes(PREFIX_LETTERS), (byte) => String.fromCharCode(97 + (byte % 26))).join('') +
          model,
      );
    }
    if (type.kind === 'text')
      return text(
        (MARKS.charAt(made++ % MARKS.length) + randomBytes(12).toString('hex')).slice(
          0,
          type.length ?? undefined,
        ),
      );
    const last = highest.get(column);
    if (last === undefined) return undefined;
    highest.set(column, last + 1n);
    const dated = type.kind === 'date' || type.kind === 'timestamp';
    const offset = type.kind === 'timestamp' && type.zoned ? 0 : null;
    return {
      type: valueTypeOf(type),
      value: dated ? formatMoment(momentAt(last * DAY, offset), type.kind) : String(last),
    };
  };
}
