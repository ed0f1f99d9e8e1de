import { z } from 'zod';
import { RowproofError } from '../../core/errors';
import { UPLOADS } from '../../core/uploads/connection';
import { withSession } from '../../engine/databases';
import { idSchema } from '../inputs';
import { defineOperation } from '../operation';
import { confined } from './confine';
import { databaseOf, findConnection } from './connection';
import { endpointFields, endpointFrom, urlSchema } from './settings';
import { tlsPinOf } from './tls-pin';

export const testConnection = defineOperation({
  name: 'testConnection',
  summary: 'Connect with a URL, a saved connection, or a saved one with changes',
  permission: 'configure',
  input: z.strictObject({ id: idSchema.optional(), url: urlSchema.optional(), ...endpointFields }),
  output: z.object({ server: z.string(), tableCount: z.number() }),
  async run({ id, ...settings }) {
    const saved = id === undefined ? undefined : await findConnection(id);
    const endpoint =
      saved?.id === UPLOADS && settings.url === undefined
        ? (await databaseOf(saved)).endpoint
        : confined(endpointFrom(settings, saved));
    const tlsPin = saved && tlsPinOf(saved, endpoint);
    return withSession({ ...endpoint, tlsPin }, 'Test failed', async (session) => {
      const tables = await session.listTables();
      if (endpoint.schema && !tables.some(({ schema }) => schema === endpoint.schema)) {
        throw new RowproofError(
          'TABLE_NOT_FOUND',
          `Test failed: there is no table in the schema "${endpoint.schema}" that this account may see.`,
        );
      }
      return { server: await session.describeServer(), tableCount: tables.length };
    });
  },
});
