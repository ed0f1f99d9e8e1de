import { startServers } from '../../scripts/servers/servers';

/** Global set-up for both test runners. */
export default async function setUp() {
  const servers = await startServers();
  process.env.ROWPROOF_TEST_MYSQL_URL = servers.mysql;
  process.env.ROWPROOF_TEST_POSTGRES_URL = servers.postgresql;
  return () => servers.stop();
}
