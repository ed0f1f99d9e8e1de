import { randomBytes, randomUUID } from 'node:crypto';
import type { Session } from '../../connectors/connector';
import { at } from '../../core/at';
import type { TableRead } from '../../core/plan/plan';
import type { Fix } from '../../core/reconcile/decide-fix';
import type { TemporaryValue } from '../../core/reconcile/untangle';
import type { Column, Reference, TableShape } from '../../core/table';
import { rowsOf } from '../../core/values/batch';
import { formatDecimal, truncateDecimal } from '../../core/values/decimal';
import { DAY, formatMoment, momentAt, parseMoment, wallNanos } from '../../core/values/moment';
import { readNumber } from '../../core/values/number';
import { isNull, type Row, text, type Value, valueTypeOf } from '../../core/values/value';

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
    if (type.kind === 'text') {
      const [model, length] = [modelOf(column), type.length ?? Infinity];
      // A real value with letters before it meets most checks on the column's form.
      if (model !== undefined && model.length + PREFIX_LETTERS <= length)
        return text(
          String.fromCharCode(...randomBytes(PREFIX_LETTERS).map((byte) => 97 + (byte % 26))) + model,
        );
      return text((MARKS.charAt(made++ % MARKS.length) + randomBytes(12).toString('hex')).slice(0, length));
    }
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

/** Where a row can point while its own parent is rewritten: for each self-reference, a row that no fix touches, if there is one. */
export async function temporaryParents(
  session: Session,
  read: TableRead,
  fixes: readonly Fix[],
  selfReferences: readonly Reference[],
): Promise<Map<Reference, Row>> {
  const parents = new Map<Reference, Row>();
  for (const reference of selfReferences) {
    const places = reference.referencedColumns.map((name) =>
      read.fields.findIndex(({ column }) => column.name === name),
    );
    const fields = places.map((place) => at(read.fields, place));
    const touched = new Set(
      fixes.map(({ before }) => JSON.stringify(places.map((place) => before?.[place]))),
    );
    const limit = fixes.length + 1;
    for await (const batch of session.scan({ table: read.table, fields, key: [] }, { limit }, 'any')) {
      const row = rowsOf(batch, fields).find((one) => !one.some(isNull) && !touched.has(JSON.stringify(one)));
      if (row && !parents.has(reference)) parents.set(reference, row);
    }
  }
  return parents;
}
