import { randomUUID } from 'node:crypto';
import { sqlSchema } from '../../core/apps/definition';
import { savedQuerySchema, type SavedQueryView } from '../../core/apps/views';
import { type SavedQuery, store, type Transaction } from '../../store/client';
import { findConnection } from '../connections/connection';
import { type Editable, versionOf } from '../edits/editable';
import { deletedSchema, found, idSchema, pageOf, paging, titleSchema } from '../inputs';
import { defineOperation } from '../operation';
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

function toView(query: SavedQuery): SavedQueryView {
  const { id, connectionId, name, sql } = query;
  return { id, connectionId, name, sql, version: versionOf(editableQuery(query)) };
}

export const listSavedQueries = defineOperation({
  name: 'listSavedQueries',
  summary: 'List the queries saved on a connection',
  permission: 'configure',
  input: onConnection.extend(paging),
  output: pageOf(savedQuerySchema),
  async run({ limit, offset, ...where }) {
    await findConnection(where.connectionId);
    const orderBy = [{ name: 'asc' as const }, { id: 'asc' as const }];
    return {
      items: (await store().savedQuery.findMany({ where, orderBy, take: limit, skip: offset })).map(toView),
      total: await store().savedQuery.count({ where }),
    };
  },
});

export const getSavedQuery = defineOperation({
  name: 'getSavedQuery',
  summary: 'Read a saved query',
  permission: 'configure',
  input: bySavedQuery,
  output: savedQuerySchema,
  run: async (where) => toView(await findSavedQuery(where)),
});

export const createSavedQuery = defineOperation({
  name: 'createSavedQuery',
  summary: 'Save a query on a connection',
  permission: 'configure',
  input: onConnection.extend({ name: titleSchema, sql: sqlSchema }),
  output: savedQuerySchema,
  async run(fields, { write }) {
    const connection = await findConnection(fields.connectionId);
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
  async run({ name, sql, ...where }, { write }) {
    const saved = await findSavedQuery(where);
    return write(where.id, `Changed the saved query "${saved.name}"`, (transaction) =>
      transaction.savedQuery.update({ where, data: { name, sql } }),
    ).then(toView);
  },
});

export const deleteSavedQuery = defineOperation({
  name: 'deleteSavedQuery',
  summary: 'Delete a saved query',
  permission: 'configure',
  input: bySavedQuery,
  output: deletedSchema,
  async run(where, { write }) {
    const { id, name } = await findSavedQuery(where);
    await write(id, `Deleted the saved query "${name}"`, (transaction) =>
      transaction.savedQuery.deleteMany({ where }),
    );
    return { id, deleted: true as const };
  },
});
