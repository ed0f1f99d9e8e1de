import { type ServerName, serverNames, startServers } from '../../scripts/servers/servers';

/** A global set-up, for either test runner, that starts these servers. */
export function setUpWith(names: ServerName[]) {
  return async () => {
    const servers = await startServers(names);
    Object.assign(process.env, servers.environment);
    return () => servers.stop();
  };
}

export default setUpWith(serverNames);
