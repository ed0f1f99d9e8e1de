import type { Change, Session } from '../../connectors/connector';
import { at } from '../../core/at';
import { joinKeyParts, valueIdentity } from '../../core/compare/key-parts';
import type { TableRead } from '../../core/plan/plan';
import type { Fix } from '../../core/reconcile/decide-fix';
import type { Step } from '../../core/reconcile/untangle';
import { isNull, NULL, type Row } from '../../core/values/value';

export function keyOfRow(read: TableRead, row: Partial<Row>): Row {
  return read.key.map((index) => row[index] ?? NULL);
}

export function keyBefore(read: TableRead, { before = [] }: Fix): Row {
  return keyOfRow(read, before);
}

export function keyAfter({ key, fields }: TableRead, { before, values }: Fix): Row {
  return key.map(
    (index) => values.find(([column]) => column === fields[index]?.column)?.[1] ?? before?.[index] ?? NULL,
  );
}

export function changeOf(read: TableRead, { fix, kind, values, late }: Step): Change {
  if (kind === 'insert') return { kind, values, model: fix.model };
  const key = late ? keyAfter(read, fix) : keyBefore(read, fix);
  return kind === 'delete' ? { kind, key } : { kind, key, values, model: fix.model };
}

/** Text that two spellings of one target key share. */
export function identify(key: Row): string {
  return joinKeyParts(key.map((value) => (isNull(value) ? '' : valueIdentity(value))));
}

/** The rows under each key, exactly. */
export async function rowsUnder(
  session: Session,
  read: TableRead,
  keys: Row[],
  lock?: 'lock',
): Promise<Row[][]> {
  const byIdentity = new Map<string, Row[]>();
  const found = keys.map((key) => {
    const identity = identify(key);
    const rows = byIdentity.get(identity) ?? [];
    byIdentity.set(identity, rows);
    return rows;
  });
  for await (const some of session.lookup(read, keys, lock))
    for (const { row } of some) byIdentity.get(identify(read.key.map((index) => at(row, index))))?.push(row);
  return found;
}
