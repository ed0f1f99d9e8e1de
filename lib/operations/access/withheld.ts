/** What is withheld from a role on a connection: by its own policy, by any other on its database, and as a copy. */
import { type Guarded, type Places, spelledAt } from '../../core/access/follow';
import { mentions } from '../../core/access/literals';
import { type Restrictions, restrictionsFor, withRules } from '../../core/access/policy';
import type { Role } from '../../core/access/roles';
import { isRowproofError } from '../../core/errors';
import { awaitBoth, type Both, bothSides } from '../../core/side';
import { type Connection, store, type Transaction } from '../../store/client';
import { policyOf } from '../connections/connection';
import { type Guard, ownersIn, readGuards, rulesOf } from './guards';
import { type End, endOf, ownSchemaAt, sight, sightAll, sightUnknown } from './places';

export interface Withheld {
  /**
   * Null when nothing is. Given the text of all that was asked of the connection, it leaves out the rules of those
   * of its server's other databases that the text does not name.
   */
  at(end: End, asked?: string): Restrictions | null;
  between(ends: Both<End>, asked?: string): Both<Restrictions | null>;
  /** For something whose connections are no longer known. */
  anywhere(): Restrictions | null;
}

export function reaching({ reached }: Guard, { id, location }: End, places: Places): Guarded[] {
  return reached.filter(({ place }) => place === id || places.same(place, location));
}

function withheldBy(owners: Connection[], roles: readonly Role[], guards: Guard[], places: Places): Withheld {
  const applying = guards.filter(({ rule }) => rule.roles.some((role) => roles.includes(role)));
  const known = new Map<string, { guard: Guard; guarded: Guarded }[]>();
  function at(end: End, asked?: string): Restrictions | null {
    const all =
      known.get(end.id + end.location) ??
      applying.flatMap((guard) => reaching(guard, end, places).map((guarded) => ({ guard, guarded })));
    known.set(end.id + end.location, all);
    const own = asked === undefined ? null : ownSchemaAt(end.location);
    const found = all.filter(
      ({ guarded: { schema } }) =>
        own === null || schema === null || schema === own || mentions(asked ?? '', schema),
    );
    const policy = policyOf(owners.find(({ id }) => id === end.id) ?? { policy: null });
    return withRules(
      restrictionsFor(policy, ...roles),
      found.map(({ guarded }) => spelledAt(guarded, end.location, places)),
      (policy ?? (found[0] && policyOf(found[0].guard.owner)))?.allowedFunctions ?? [],
    );
  }
  return {
    at,
    between: (ends, asked) => bothSides((side) => at(ends[side], asked)),
    anywhere: () =>
      withRules(
        null,
        applying.flatMap(({ reached }) => reached),
        [],
      ),
  };
}

const NOTHING = withheldBy([], [], [], { same: () => false, homesOf: () => [] });

function restricting(owners: Connection[], roles: readonly Role[]): Connection[] {
  return owners.filter((owner) =>
    rulesOf(policyOf(owner)).some((rule) => rule.roles.some((role) => roles.includes(role))),
  );
}

/** From the store alone, so that it may be asked within a transaction. */
export async function withheldIn(client: Transaction, roles: readonly Role[]): Promise<Withheld> {
  const owners = await ownersIn(client);
  if (restricting(owners, roles).length === 0) return NOTHING;
  const { guards, places } = await readGuards(client, restricting(owners, roles));
  return withheldBy(owners, roles, guards, places);
}

/** Sights each connection that never was. A database that is new may be a guarded one that has come back as another. */
export async function survey(metNew = false): Promise<void> {
  const connections = await store().connection.findMany({ where: { deletedAt: null } });
  if (!(await sightUnknown(connections)) && !metNew) return;
  const { guards } = await readGuards(store(), await ownersIn(store()));
  const guarded = new Set(guards.flatMap(({ reached }) => reached.map(({ place }) => place)));
  await sightAll(connections.filter((connection) => guarded.has(endOf(connection).location)));
}

/** For reading what is stored. It needs no database to be up. */
export async function withheldFrom(role: Role): Promise<Withheld> {
  if (restricting(await ownersIn(store()), [role]).length === 0) return NOTHING;
  await survey();
  return withheldIn(store(), [role]);
}

/** A name or a link may lead elsewhere since it was last followed, and a view may be new. */
async function sightAnew(connection: Connection, role: Role): Promise<void> {
  const owners = await ownersIn(store());
  if (owners.length === 0) return;
  const isNew = await sight(connection).catch(async (error: unknown) => {
    // What was never sighted could be any database, and one that will not list its views could have any.
    const known = await store().sighting.count({ where: { location: endOf(connection).location } });
    const wouldNotSay = isRowproofError(error) && error.code === 'QUERY_FAILED';
    if ((known === 0 || wouldNotSay) && restricting(owners, [role]).length > 0) throw error;
    return false;
  });
  if (isNew) await survey(true);
}

/** For reading what is stored about a connection. */
export async function storedRestrictionsOf(connection: Connection, role: Role): Promise<Restrictions | null> {
  return (await withheldFrom(role)).at(endOf(connection));
}

/** For reading a connection's database. */
export async function restrictionsOf(connection: Connection, role: Role): Promise<Restrictions | null> {
  await sightAnew(connection, role);
  return storedRestrictionsOf(connection, role);
}

export async function restrictionsOfBoth(
  connections: Both<Connection>,
  role: Role,
): Promise<Both<Restrictions | null>> {
  await awaitBoth((side) => sightAnew(connections[side], role));
  return storedRestrictionsOfBoth(connections, role);
}

/** For reading what is stored about a pipeline. */
export async function storedRestrictionsOfBoth(
  connections: Both<Connection>,
  role: Role,
): Promise<Both<Restrictions | null>> {
  return (await withheldFrom(role)).between(bothSides((side) => endOf(connections[side])));
}
