/** Keeps test servers running until interrupted, so that repeated test runs start at once. */
import { startServers } from './servers';

const servers = await startServers(Number(process.argv[2] ?? 256));
console.log(
  `export ROWPROOF_TEST_MYSQL_URL=${servers.mysql}\nexport ROWPROOF_TEST_POSTGRES_URL=${servers.postgresql}`,
);
for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => void servers.stop());
