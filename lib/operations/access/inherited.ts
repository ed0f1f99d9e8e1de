import { inheritedRuleSchema } from '../../core/access/policy';
import { store } from '../../store/client';
import { findConnection } from '../connections/connection';
import { byId, pageOf } from '../inputs';
import { defineOperation } from '../operation';
import { ownersIn, readGuards } from './guards';
import { endOf } from './places';
import { reaching, survey } from './withheld';

export const listInheritedRules = defineOperation({
  name: 'listInheritedRules',
  summary:
    "List the rules of other connections' policies that reach a connection, through its database or a copy",
  permission: 'administer',
  input: byId,
  output: pageOf(inheritedRuleSchema),
  async run({ id }) {
    const end = endOf(await findConnection(id));
    const owners = (await ownersIn(store())).filter((owner) => owner.id !== id);
    if (owners.length > 0) await survey();
    const { guards, places } = await readGuards(store(), owners);
    const items = guards
      .filter((guard) => reaching(guard, end, places).length > 0)
      .map(({ owner, rule: { table, column, roles } }) => ({
        connectionId: owner.id,
        connectionName: owner.name,
        deleted: owner.deletedAt !== null,
        table,
        column,
        roles,
      }));
    return { items, total: items.length };
  },
});
