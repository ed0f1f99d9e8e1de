import { formatUrl, locationOf } from '../../connectors/url';
import { UPLOADS } from '../../core/uploads/connection';
import { timeZoneSchema } from '../../core/values/zone-schema';
import { connectionSchema } from '../../core/views';
import { keepMasks, sightBeforeLeaving } from '../access/keep-masks';
import { byId, titleSchema } from '../inputs';
import { defineOperation } from '../operation';
import { addressOf, editableConnection, findConnection, refuseBuiltIn, toConnectionView } from './connection';
import { meetServer } from './meet-server';
import { endpointFields, endpointFrom, storedEndpoint, urlSchema } from './settings';
import { isSameServer } from './tls-pin';

export const updateConnection = defineOperation({
  name: 'updateConnection',
  summary: 'Change a connection. The password is kept unless a new one is given, or the host changes',
  permission: 'configure',
  input: byId.extend({
    name: titleSchema.optional(),
    url: urlSchema.optional(),
    timeZone: timeZoneSchema.optional(),
    ...endpointFields,
  }),
  output: connectionSchema,
  edits: async ({ id }, client) => editableConnection(await findConnection(id, client)),
  async run({ id, name, timeZone, ...settings }, { write }) {
    const saved = await findConnection(id);
    if (Object.values(settings).some((setting) => setting !== undefined))
      refuseBuiltIn(id, 'pointed elsewhere');
    const endpoint = id === UPLOADS ? { ...addressOf(saved), password: '' } : endpointFrom(settings, saved);
    if (locationOf(endpoint) !== locationOf(addressOf(saved))) await sightBeforeLeaving(saved);
    // Even the same address may lead elsewhere with another account.
    if (formatUrl(endpoint) !== formatUrl(addressOf(saved)))
      await keepMasks({ moves: [{ from: saved, to: id }] });
    const knownTls = isSameServer(addressOf(saved), endpoint) ? undefined : null;
    const data = { name, timeZone, knownTls, ...storedEndpoint(id, endpoint) };
    const summary = `Changed the connection "${saved.name}"`;
    const changed = await write(id, summary, (transaction) =>
      transaction.connection.update({ where: { id }, data }),
    );
    return toConnectionView(changed.endpoint === saved.endpoint ? changed : await meetServer(changed));
  },
});
