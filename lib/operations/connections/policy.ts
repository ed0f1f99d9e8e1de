import { listedFunctions } from '../../core/access/analyse-sql';
import { type AccessPolicy, overlaps, policySchema, restrictableRoles } from '../../core/access/policy';
import type { Role } from '../../core/access/roles';
import { invalidField } from '../../core/errors';
import { findByName } from '../../core/names';
import type { Session } from '../../connectors/connector';
import { type Versioned, versionSchema } from '../../core/version';
import { withSession } from '../../engine/databases';
import { describeWhole } from '../../engine/prepare';
import { z } from 'zod';
import { type Connection, store, type Transaction } from '../../store/client';
import { dropKeptMasks, forgetEarlierViews } from '../access/keep-masks';
import { sight } from '../access/places';
import { survey } from '../access/withheld';
import { type Editable, versionOf } from '../edits/editable';
import { byId, found } from '../inputs';
import { defineOperation } from '../operation';
import { databaseOf, findConnection, policyOf } from './connection';

/** Rules go by what they name, so that removing one does not read as a change of all that follow it. */
function editablePolicy(connection: Connection): Editable {
  const { deniedTables = [], maskedColumns = [], allowedFunctions } = policyOf(connection) ?? {};
  const rolesBy = (rules: { table: string; column?: string; roles: Role[] }[]): object => {
    const named = new Map<string, Role[]>();
    for (const { table, column, roles } of rules) {
      const name = column === undefined ? table : `${table}.${column}`;
      named.set(
        name,
        restrictableRoles.filter((role) => roles.includes(role) || named.get(name)?.includes(role)),
      );
    }
    return Object.fromEntries(named);
  };
  return {
    key: `policy ${connection.id}`,
    fields: { deniedTables: rolesBy(deniedTables), maskedColumns: rolesBy(maskedColumns), allowedFunctions },
  };
}

const policyViewSchema = policySchema.extend({ version: versionSchema });

function toPolicyView(connection: Connection): Versioned<AccessPolicy> {
  return {
    ...(policyOf(connection) ?? policySchema.parse({})),
    version: versionOf(editablePolicy(connection)),
  };
}

export const getPolicy = defineOperation({
  name: 'getPolicy',
  summary: "Read a connection's data access policy",
  permission: 'administer',
  input: byId,
  output: policyViewSchema.extend({ builtInFunctions: z.array(z.string()) }),
  run: async ({ id }) => ({
    ...toPolicyView(await findConnection(id)),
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

/** A deleted connection's rules still hold, and can only be taken out. */
async function findOwner(id: string, client: Transaction): Promise<Connection> {
  return found(await client.connection.findUnique({ where: { id } }), 'connection', id);
}

export const setPolicy = defineOperation({
  name: 'setPolicy',
  summary: "Replace a connection's data access policy. It also applies to the differences of earlier runs",
  permission: 'administer',
  input: byId.extend(policySchema.shape),
  output: policyViewSchema,
  edits: async ({ id }, client) => editablePolicy(await findOwner(id, client)),
  async run({ id, ...wanted }, { write }) {
    const rules = wanted.deniedTables.length + wanted.maskedColumns.length;
    const connection = await (rules === 0 ? findOwner(id, store()) : findConnection(id));
    const policy =
      rules === 0
        ? wanted
        : await withSession((await databaseOf(connection)).endpoint, connection.name, (session) =>
            spelledOut(session, wanted, policyOf(connection)),
          );
    await forgetEarlierViews(connection, policy);
    if (rules > 0) await sight(connection);
    const data = { policy: rules + policy.allowedFunctions.length === 0 ? null : JSON.stringify(policy) };
    const summary = `Changed the data access policy of "${connection.name}"`;
    const changed = await write(id, summary, async (transaction) => {
      await dropKeptMasks(transaction, { id, ...data });
      return transaction.connection.update({ where: { id }, data });
    });
    // What is said of a run while it ends is judged by the store alone.
    if (rules > 0) await survey(true);
    return toPolicyView(changed);
  },
});
