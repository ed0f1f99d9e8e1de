/** A copy holds its secrets still when the entity or the connection that led to it is gone, so the masks must stay. */
import { hash } from 'node:crypto';
import { type Copying, type Guarded, keyOf, spelledAt } from '../../core/access/follow';
import type { AccessPolicy } from '../../core/access/policy';
import { type Connection, store, type Transaction } from '../../store/client';
import { policyOf } from '../connections/connection';
import { ownersIn, readGuards, rulesOf } from './guards';
import { endOf, sightUnknown } from './places';
import { reaching, survey } from './withheld';

interface Change {
  /** What was written for one connection is from now on read through the connection with the id `to`. */
  moves?: { from: Connection; to: string }[];
  /** Columns that are about to be copied, whatever the entities say. */
  copies?: Copying[];
}

/** Call it before a change that could cut the way from a rule to something that it covers. */
export async function keepMasks({ moves = [], copies = [] }: Change = {}): Promise<void> {
  const owners = await ownersIn(store());
  if (owners.length === 0) return;
  await survey();
  const { guards, places } = await readGuards(store(), owners, copies);
  const data = guards.flatMap((guard) => {
    const clinging = moves.flatMap(({ from, to }) =>
      reaching(guard, endOf(from), places).map((guarded): Guarded => ({
        ...spelledAt(guarded, endOf(from).location, places),
        place: to,
        schema: null,
      })),
    );
    const [connectionId, rule] = [guard.owner.id, guard.rule.key];
    return [...guard.reached, ...clinging].map((guarded) => ({
      id: hash('sha256', JSON.stringify([connectionId, rule, keyOf(guarded)]), 'base64url'),
      connectionId,
      rule,
      guarded: JSON.stringify(guarded),
    }));
  });
  await store().keptMask.createMany({ data, skipDuplicates: true });
}

/** Its runs outlive its address and its password, and a policy that is set later must still find them. */
export async function sightBeforeLeaving(connection: Connection): Promise<void> {
  const where = { frozen: { contains: JSON.stringify(connection.id) } };
  const [select, { run, workflow }] = [{ id: true }, store()];
  if ((await run.findFirst({ where, select })) ?? (await workflow.findFirst({ where, select })))
    await sightUnknown([connection]);
}

/** Call it before a rule is taken out, so that adding it again starts from the views as they are. The other rules keep their reach. */
export async function forgetEarlierViews(connection: Connection, policy: AccessPolicy): Promise<void> {
  const staying = rulesOf(policy).map(({ key }) => key);
  if (rulesOf(policyOf(connection)).every(({ key }) => staying.includes(key))) return;
  await keepMasks();
  await store().lineage.deleteMany({ where: { location: endOf(connection).location } });
}

/** Call it with a connection's new policy. */
export async function dropKeptMasks(
  transaction: Transaction,
  connection: Pick<Connection, 'id' | 'policy'>,
): Promise<void> {
  const rules = rulesOf(policyOf(connection)).map(({ key }) => key);
  await transaction.keptMask.deleteMany({ where: { connectionId: connection.id, rule: { notIn: rules } } });
}
