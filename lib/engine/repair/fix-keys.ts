import type { Change, Session } from '../../connectors/connector';
import { at } from '../../core/at';
import { encodeAs, joinKeyParts } from '../../core/compare/key-parts';
import type { TableRead } from '../../core/plan/plan';
import type { Fix } from '../../core/reconcile/decide-fix';
import type { Step } from '../../core/reconcile/untangle';
import { isNull, NULL, type Row } from '../../core/values/value';
import { UTC } from '../../core/values/zone';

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
  if (kind === 'insert') return { kind, values };
  const key = late ? keyAfter(read, fix) : keyBefore(read, fix);
  return kind === 'delete' ? { kind, key } : { kind, key, values };
}

const FAMILIES = { Uuid: 'uuid', Time: 'clock', Interval: 'interval', Network: 'network' } as const;

/** Text that two spellings of one target key share. */
export function identify(key: Row): string {
  return joinKeyParts(
    key.map((value) =>
      isNull(value) ? '' : encodeAs(FAMILIES[value.type as keyof typeof FAMILIES] ?? 'any', value, UTC),
    ),
  );
}

/** The rows under each key, exactly. */
export async function rowsUnder(
  session: Session,
  read: TableRead,
  keys: Row[],
  lock?: 'lock',
): Promise<Row[][]> {
  const identities = keys.map(identify);
  const rows = new Map(identities.map((identity): [string, Row[]] => [identity, []]));
  for await (const { row } of session.lookup(read, keys, lock))
    rows.get(identify(read.key.map((index) => at(row, index))))?.push(row);
  return identities.map((identity) => rows.get(identity) ?? []);
}
