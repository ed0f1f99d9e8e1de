import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import { formatUrl } from '../../connectors/url';
import { UTC } from '../../core/values/zone';
import { timeZoneSchema } from '../../core/values/zone-schema';
import { connectionSchema } from '../../core/views';
import { titleSchema } from '../inputs';
import { defineOperation } from '../operation';
import { toConnectionView } from './connection';
import { meetServer } from './meet-server';
import { endpointFields, endpointFrom, storedEndpoint, urlSchema } from './settings';

export const createConnection = defineOperation({
  name: 'createConnection',
  summary: 'Add a connection. Its password is sealed, and never shown again',
  permission: 'configure',
  input: z.strictObject({
    name: titleSchema,
    url: urlSchema,
    timeZone: timeZoneSchema.nullish(),
    ...endpointFields,
  }),
  output: connectionSchema,
  async run({ name, timeZone, ...settings }, { write }) {
    const id = randomUUID();
    const endpoint = endpointFrom(settings);
    const data = { id, name, timeZone: timeZone ?? UTC, ...storedEndpoint(id, endpoint) };
    const created = await write(
      id,
      `Added the connection "${name}" to ${formatUrl(endpoint)}`,
      (transaction) => transaction.connection.create({ data }),
    );
    return toConnectionView(await meetServer(created));
  },
});
