import { z } from 'zod';
import { connectors } from '../../connectors/registry';
import { connectionSchema } from '../../core/views';
import { store } from '../../store/client';
import { filesDirectory } from '../../store/settings';
import { byId, pageOf, paging } from '../inputs';
import { defineOperation } from '../operation';
import { findConnection, toConnectionView } from './connection';

export const listConnections = defineOperation({
  name: 'listConnections',
  summary: 'List connections',
  permission: 'view',
  input: z.strictObject(paging),
  output: pageOf(connectionSchema),
  async run({ limit, offset }) {
    const where = { deletedAt: null };
    const connections = await store().connection.findMany({
      where,
      orderBy: [{ createdAt: 'asc' }, { id: 'asc' }],
      take: limit,
      skip: offset,
    });
    return { items: connections.map(toConnectionView), total: await store().connection.count({ where }) };
  },
});

export const getConnection = defineOperation({
  name: 'getConnection',
  summary: 'Read a connection, without its password',
  permission: 'view',
  input: byId,
  output: connectionSchema,
  run: async ({ id }) => toConnectionView(await findConnection(id)),
});

export const listEngines = defineOperation({
  name: 'listEngines',
  summary: 'List the kinds of database, and the folder from which files may be opened',
  permission: 'configure',
  input: z.strictObject({}),
  output: z.object({
    items: z.array(
      z.object({
        id: z.string(),
        label: z.string(),
        defaultPort: z.number().nullable(),
        exampleUrl: z.string(),
        exampleCondition: z.string(),
      }),
    ),
    total: z.number(),
    filesDirectory: z.string(),
  }),
  run() {
    const items = connectors.map(({ id, label, defaultPort, exampleUrl, exampleCondition }) => ({
      id,
      label,
      defaultPort,
      exampleUrl,
      exampleCondition,
    }));
    return Promise.resolve({ items, total: items.length, filesDirectory: filesDirectory() });
  },
});
