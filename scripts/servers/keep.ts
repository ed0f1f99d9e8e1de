/** Keeps test servers running until interrupted, so that repeated test runs start at once. */
import { serverNames, startServers } from './servers';

const servers = await startServers(serverNames, Number(process.argv[2] ?? 256));
for (const [variable, url] of Object.entries(servers.environment)) console.log(`export ${variable}=${url}`);
for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => void servers.stop());
