import type { Session, WritableSession } from '../../connectors/connector';
import { at } from '../../core/at';
import { columnAt } from '../../core/plan/keys';
import type { TableRead } from '../../core/plan/plan';
import type { Fix } from '../../core/reconcile/decide-fix';
import { type Link, moveOf, restricting } from '../../core/reconcile/links';
import { plainUnit, signatureOf } from '../../core/reconcile/untangle';
import type { Row } from '../../core/values/value';
import { batchesOf } from '../batches';
import { Cascades } from './cascades';

export function lacksParent({ parent }: Link): string {
  return `This row refers by a foreign key to a row that "${parent.table.label}" lacks.`;
}

/** Those of the pointers that point at no row. It finds none where the two ends spell their values differently. */
export async function dangling(session: Session, link: Link, pointers: Row[]): Promise<Row[]> {
  const { parent, child, pointer, pointee } = link;
  const fields = pointee.map((place) => at(parent.fields, place));
  const isAlike = fields.every(
    ({ column }, part) =>
      !column.generated && column.type.kind === columnAt(child, at(pointer, part)).type.kind,
  );
  if (!isAlike) return [];
  const read = { table: parent.table, fields, key: fields.map((_, part) => part) };
  const absent = new Map(pointers.map((values) => [signatureOf(values), values]));
  for await (const values of batchesOf([[...absent.values()]], () => 0))
    for await (const some of session.lookup(read, values))
      for (const { row } of some) absent.delete(signatureOf(row));
  return pointers.filter((values) => absent.has(signatureOf(values)));
}

/**
 * The fixes that wait for another table of the repair, each with its reason. Trying them would cost a
 * transaction each, or would cascade to rows that are yet to be moved or to have their images taken.
 */
export async function heldBack<F extends Fix>(
  reader: WritableSession,
  read: TableRead,
  links: readonly Link[],
  fixes: F[],
): Promise<Map<F, string>> {
  const hazards = links.flatMap(({ parent, child, reference }) =>
    parent === read && child !== read && !reference.unchecked ? [reference, restricting(reference)] : [],
  );
  const referred = await new Cascades(reader, read, hazards).refuse(fixes.flatMap(plainUnit));
  const held = new Map(Array.from(referred, ([fix, { reason }]) => [fix, reason]));
  for (const link of links.filter(({ parent, child }) => child === read && parent !== read)) {
    const byPointer = new Map<Row, F>();
    for (const fix of fixes) {
      const { to } = moveOf(read, fix, link.pointer);
      if (to) byPointer.set(to, fix);
    }
    const orphans = new Set(await dangling(reader, link, [...byPointer.keys()]));
    for (const [pointer, fix] of byPointer) if (orphans.has(pointer)) held.set(fix, lacksParent(link));
  }
  return held;
}
