import { listedFunctions } from '../../core/access/analyse-sql';
import { type AccessPolicy, overlaps, policySchema } from '../../core/access/policy';
import { invalidField } from '../../core/errors';
import { findByName } from '../../core/names';
import type { Session } from '../../connectors/connector';
import { withSession } from '../../engine/databases';
import { describeWhole } from '../../engine/prepare';
import { z } from 'zod';
import { byId } from '../inputs';
import { defineOperation } from '../operation';
import { databaseOf, findConnection, policyOf } from './connection';

export const getPolicy = defineOperation({
  name: 'getPolicy',
  summary: "Read a connection's data access policy",
  permission: 'administer',
  input: byId,
  output: policySchema.extend({ builtInFunctions: z.array(z.string()) }),
  run: async ({ id }) => ({
    ...(policyOf(await findConnection(id)) ?? policySchema.parse({})),
    builtInFunctions: listedFunctions,
  }),
});

/** A misspelt name would protect nothing, so new rules are checked and stored as the database spells them. */
async function spelledOut(
  session: Session,
  policy: AccessPolicy,
  before: AccessPolicy | null,
): Promise<AccessPolicy> {
  const tableOf = (name: string, field: string): ReturnType<Session['findTable']> =>
    session.findTable(name).catch((error: Error) => Promise.reject(invalidField(field, error.message)));
  const checked: AccessPolicy = { ...policy, deniedTables: [], maskedColumns: [] };
  for (const [index, rule] of policy.deniedTables.entries()) {
    const known = before?.deniedTables.some(({ table }) => table === rule.table);
    checked.deniedTables.push(
      known ? rule : { ...rule, table: (await tableOf(rule.table, `deniedTables.${index}.table`)).label },
    );
  }
  for (const [index, rule] of policy.maskedColumns.entries()) {
    if (before?.maskedColumns.some(({ table, column }) => table === rule.table && column === rule.column)) {
      checked.maskedColumns.push(rule);
      continue;
    }
    const table = await describeWhole(session, await tableOf(rule.table, `maskedColumns.${index}.table`));
    const names = table.columns.map(({ name }) => name);
    const nested = session.documents && names.some((name) => overlaps(name, rule.column));
    const column = findByName(rule.column, names, (name) => name) ?? (nested && rule.column);
    if (!column)
      throw invalidField(
        `maskedColumns.${index}.column`,
        `The table "${table.label}" has no column "${rule.column}".`,
      );
    checked.maskedColumns.push({ ...rule, table: table.label, column });
  }
  return checked;
}

export const setPolicy = defineOperation({
  name: 'setPolicy',
  summary: "Replace a connection's data access policy. It also applies to the differences of earlier runs",
  permission: 'administer',
  input: byId.extend(policySchema.shape),
  output: policySchema,
  async run({ id, ...wanted }, { write }) {
    const connection = await findConnection(id);
    const rules = wanted.deniedTables.length + wanted.maskedColumns.length;
    const policy =
      rules === 0
        ? wanted
        : await withSession((await databaseOf(connection)).endpoint, connection.name, (session) =>
            spelledOut(session, wanted, policyOf(connection)),
          );
    const data = { policy: rules + policy.allowedFunctions.length === 0 ? null : JSON.stringify(policy) };
    await write(
      id,
      `Set the data access policy of "${connection.name}" to ${data.policy ?? 'none'}`,
      (transaction) => transaction.connection.update({ where: { id }, data }),
    );
    return policy;
  },
});
