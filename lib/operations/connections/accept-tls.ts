import { TlsChanged } from '../../connectors/shared/tls';
import { RowproofError } from '../../core/errors';
import { connectionSchema } from '../../core/views';
import { byId } from '../inputs';
import { defineOperation } from '../operation';
import { findConnection, toConnectionView } from './connection';
import { signInOnce } from './meet-server';
import { knownTlsOf } from './tls-pin';

export const acceptTls = defineOperation({
  name: 'acceptTls',
  summary: "Accept that a connection's server has another certificate issuer, or no TLS, from now on",
  permission: 'configure',
  input: byId,
  output: connectionSchema,
  async run({ id }, { write }) {
    const saved = await findConnection(id);
    const before = knownTlsOf(saved);
    // The refusal says what the server has now, so no password goes to it before the audit row is stored.
    const change = await signInOnce(saved).catch((error: Error) =>
      error instanceof TlsChanged ? error : Promise.reject(error),
    );
    if (!change || !before) return toConnectionView(await findConnection(id));
    const { offered } = change;
    const knownTls = offered && JSON.stringify(offered);
    const summary = `Accepted a change of TLS on the connection "${saved.name}", from the issuer ${before.issuer} to ${offered?.issuer ?? 'no TLS'}`;
    await write(id, summary, async (transaction) => {
      const where = { id, endpoint: saved.endpoint };
      if ((await transaction.connection.updateMany({ where, data: { knownTls } })).count === 0)
        throw new RowproofError('CONFLICT', `The connection "${saved.name}" was just edited. Test it again.`);
    });
    return toConnectionView({ ...saved, knownTls });
  },
});
