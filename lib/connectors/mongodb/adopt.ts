/** A collection declares no columns, so it takes them from the table that it is compared with. */
import { findByName, pairNames } from '../../core/names';
import type { Side } from '../../core/side';
import type { Column, TableShape } from '../../core/table';
import type { Collection } from './catalog';
import { type Claim, heldBy, IMAGE, isSolid, pathsIn, shapeOf, trailOf } from './columns';
import { ID, isWithin, nameOf, parsePath } from './paths';

/** Whether a column such as `id` can be what `_id` holds. Otherwise it is a field of its own, beside a generated `_id`. */
function suitsId(column: Column, { primaryKey }: TableShape, { census }: Collection): boolean {
  const held = heldBy(census.fields?.get(ID));
  if (column.name === ID) return true;
  if (held.length === 0) return primaryKey.every((name) => name === column.name);
  return held.some((type) => type !== 'objectId') || column.type.kind === 'text';
}

/** The field of each column that the mapping or its name pairs with one. */
function pairFields(
  collection: Collection,
  other: TableShape,
  mapping: ReadonlyMap<string, string>,
  side: Side,
): Map<Column, string> {
  const { census, declared } = collection;
  const known = [...new Set([...pathsIn(census).map((path) => nameOf(path)), ...declared.keys()])];
  const fields = new Map<Column, string>();
  for (const [given, theirs] of mapping) {
    const column = findByName(theirs, other.columns, ({ name }) => name);
    const name = findByName(
      given,
      known.filter((one) => one !== ID || given === ID),
      (one) => one,
    );
    // On the source, a field that no document could have is a slip of the pen.
    const possible =
      side === 'target' || census.documents === 0 || trailOf(census, parsePath(given)).slice(1).some(isSolid);
    if (column && (name !== undefined || possible)) fields.set(column, name ?? given);
  }
  const taken = new Set(fields.values());
  const free = other.columns.filter((column) => !fields.has(column));
  const pair = (names: string[]): Map<string, string> =>
    pairNames(
      free.map(({ name }) => name),
      names.filter((name) => !taken.has(name)),
    );
  const [named, all] = [pair(known.filter((name) => name !== ID)), pair(known)];
  for (const column of free) {
    const name =
      all.get(column.name) === ID && suitsId(column, other, collection) ? ID : named.get(column.name);
    if (name !== undefined) fields.set(column, name);
  }
  return fields;
}

export function adopt(
  shape: TableShape,
  collection: Collection,
  other: TableShape,
  mapping: ReadonlyMap<string, string>,
  side: Side,
): TableShape {
  const { census } = collection;
  const alike = other.image?.nativeType === IMAGE.nativeType;
  const fields = pairFields(collection, other, mapping, side);
  const taken = new Set(fields.values());
  const claims = new Map<string, Claim>();

  /** Both collections must be cut into the same columns, so a field that either takes whole is whole on both. */
  function claimField(name: string, partner: Column): void {
    const held = partner.storage.held?.split(' ').filter(Boolean) ?? [];
    if (side === 'source' || mapping.has(name)) return void claims.set(name, { partner, held });
    const path = parsePath(name);
    const trail = trailOf(census, path);
    const depth = trail.slice(0, path.length).findIndex((step, index) => index > 0 && isSolid(step));
    if (depth > 0) {
      const outer = JSON.stringify(path.slice(0, depth));
      claims.set(nameOf(path.slice(0, depth)), {
        partner: { ...partner, storage: { path: outer } },
        held: ['object'],
      });
      return;
    }
    const own = trail[path.length];
    const opened = name !== ID && !partner.storage.solid && own && !isSolid(own) && own.fields?.size !== 0;
    if (!opened) claims.set(name, { partner, held });
  }

  for (const partner of other.columns) {
    // A target column that is never NULL, and that no source document has, is the target's own.
    const absent =
      side === 'target' || alike || census.documents === 0 || (partner.nullable && !partner.generated);
    const name = fields.get(partner) ?? (absent && !taken.has(partner.name) ? partner.name : undefined);
    if (name === undefined) continue;
    if (alike) claimField(name, partner);
    else claims.set(name, { partner, isKey: other.primaryKey.includes(partner.name) });
  }
  const adopted = shapeOf(shape, collection, claims);
  const keyed = [...claims.keys()].some((name) => name === ID || isWithin(name, ID));
  return keyed ? adopted : { ...adopted, primaryKey: [] };
}
