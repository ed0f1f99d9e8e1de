import { randomUUID } from 'node:crypto';
import { keptText, shownSql } from '../../core/access/literals';
import type { Role } from '../../core/access/roles';
import { sqlSchema } from '../../core/apps/definition';
import { savedQuerySchema, type SavedQueryView } from '../../core/apps/views';
import { type SavedQuery, store, type Transaction } from '../../store/client';
import { restrictionsOn } from '../apps/app';
import { findConnection } from '../connections/connection';
import { type Editable, versionOf } from '../edits/editable';
import { found, idSchema, pageOf, paging, titleSchema } from '../inputs';
import { byName, readPage } from '../listing';
import { defineDeletion, defineOperation } from '../operation';
import { onConnection } from './run';

const bySavedQuery = onConnection.extend({ id: idSchema });

async function findSavedQuery(
  where: { connectionId: string; id: string },
  client: Transaction = store(),
): Promise<SavedQuery> {
  return found(await client.savedQuery.findUnique({ where }), 'saved query', where.id);
}

function editableQuery({ id, name, sql }: SavedQuery): Editable {
  return { key: id, fields: { name, sql }, quoting: /^sql$/ };
}

async function viewerOn(connectionId: string, role: Role): Promise<(query: SavedQuery) => SavedQueryView> {
  const restrictions = await restrictionsOn({ connectionId }, role);
  return (query) => {
    const { id, name, sql } = query;
    return {
      id,
      connectionId,
      name,
      sql: shownSql(sql, restrictions),
      version: versionOf(editableQuery(query)),
    };
  };
}

export const listSavedQueries = defineOperation({
  name: 'listSavedQueries',
  summary: 'List the queries saved on a connection',
  permission: 'configure',
  input: onConnection.extend(paging),
  output: pageOf(savedQuerySchema),
  async run({ limit, offset, ...where }, { caller }) {
    const toView = await viewerOn(where.connectionId, caller.role);
    return readPage(store().savedQuery, { where, orderBy: byName }, { limit, offset }, toView);
  },
});

export const getSavedQuery = defineOperation({
  name: 'getSavedQuery',
  summary: 'Read a saved query',
  permission: 'configure',
  input: bySavedQuery,
  output: savedQuerySchema,
  async run(where, { caller }) {
    const saved = await findSavedQuery(where);
    return (await viewerOn(where.connectionId, caller.role))(saved);
  },
});

export const createSavedQuery = defineOperation({
  name: 'createSavedQuery',
  summary: 'Save a query on a connection',
  permission: 'configure',
  input: onConnection.extend({ name: titleSchema, sql: sqlSchema }),
  output: savedQuerySchema,
  async run(fields, { caller, write }) {
    const connection = await findConnection(fields.connectionId);
    const toView = await viewerOn(connection.id, caller.role);
    const data = { id: randomUUID(), ...fields };
    return write(data.id, `Saved the query "${data.name}" on "${connection.name}"`, (transaction) =>
      transaction.savedQuery.create({ data }),
    ).then(toView);
  },
});

export const updateSavedQuery = defineOperation({
  name: 'updateSavedQuery',
  summary: 'Change a saved query',
  permission: 'configure',
  input: bySavedQuery.extend({ name: titleSchema.optional(), sql: sqlSchema.optional() }),
  output: savedQuerySchema,
  edits: async ({ connectionId, id }, client) =>
    editableQuery(await findSavedQuery({ connectionId, id }, client)),
  async run({ name, sql: given, ...where }, { caller, write }) {
    const saved = await findSavedQuery(where);
    const toView = await viewerOn(where.connectionId, caller.role);
    const sql = keptText('This query', saved.sql, toView(saved).sql, given);
    return write(where.id, `Changed the saved query "${saved.name}"`, (transaction) =>
      transaction.savedQuery.update({ where, data: { name, sql } }),
    ).then(toView);
  },
});

export const deleteSavedQuery = defineDeletion({
  name: 'deleteSavedQuery',
  summary: 'Delete a saved query',
  permission: 'configure',
  input: bySavedQuery,
  async run(where, { write }) {
    const { id, name } = await findSavedQuery(where);
    await write(id, `Deleted the saved query "${name}"`, (transaction) =>
      transaction.savedQuery.deleteMany({ where }),
    );
  },
});
