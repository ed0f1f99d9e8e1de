import { randomBytes } from 'node:crypto';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { MongoClient } from 'mongodb';
import { mongodbFolder } from './programs';
import { createScratch, freePort, PASSWORD, type Scratch } from './scratch';

const SMALLEST_CACHE_MEGABYTES = 256;

async function administer(address: string, command: object): Promise<Record<string, unknown>> {
  const client = new MongoClient(`mongodb://${address}`, { directConnection: true });
  return client
    .db('admin')
    .command(command)
    .finally(() => client.close());
}

/** Gives the server's host and port. */
async function launch(scratch: Scratch, cacheMegabytes: number, settings: string[]): Promise<string> {
  const data = join(scratch.folder, 'mongodb');
  mkdirSync(data);
  const port = await freePort();
  const all = [
    `port=${port}`,
    'bind_ip=127.0.0.1',
    'nounixsocket',
    'quiet',
    `dbpath=${data}`,
    `wiredTigerCacheSizeGB=${Math.max(cacheMegabytes, SMALLEST_CACHE_MEGABYTES) / 1024}`,
    'setParameter=diagnosticDataCollectionEnabled=false',
    ...settings,
  ];
  const address = `127.0.0.1:${port}`;
  await scratch.launch({
    program: join(mongodbFolder(), 'mongod'),
    flags: all.map((setting) => `--${setting}`),
    probe: () => administer(`${address}/?serverSelectionTimeoutMS=100`, { ping: 1 }),
  });
  return address;
}

/** A replica set of one member, since only replica sets have transactions. Its administrator is a user of `admin`. */
export async function startMongodb(scratch: Scratch, cacheMegabytes: number): Promise<string> {
  const { certificate, key } = await scratch.certificate();
  const [keyFile, both] = [join(scratch.folder, 'mongodb.key'), join(scratch.folder, 'mongodb.pem')];
  writeFileSync(keyFile, randomBytes(48).toString('base64'), { mode: 0o600 });
  writeFileSync(both, Buffer.concat([readFileSync(certificate), readFileSync(key)]), { mode: 0o600 });
  const address = await launch(scratch, cacheMegabytes, [
    'replSet=scratch',
    `keyFile=${keyFile}`,
    'tlsMode=allowTLS',
    `tlsCertificateKeyFile=${both}`,
    `tlsCAFile=${certificate}`,
    'tlsAllowConnectionsWithoutCertificates',
  ]);
  await administer(address, { replSetInitiate: { _id: 'scratch', members: [{ _id: 0, host: address }] } });
  for (let attempt = 0; attempt < 600; attempt++) {
    if ((await administer(address, { hello: 1 })).isWritablePrimary) break;
    await setTimeout(100);
  }
  await administer(address, { createUser: 'admin', pwd: PASSWORD, roles: ['root'] });
  return `mongodb://admin:${PASSWORD}@${address}`;
}

/** A server that is in no replica set, so has no transactions, and asks for no password. The caller stops it. */
export async function startStandaloneMongodb(): Promise<{ url: string; stop(): Promise<void> }> {
  const scratch = createScratch();
  try {
    const address = await launch(scratch, SMALLEST_CACHE_MEGABYTES, []);
    return { url: `mongodb://${address}`, stop: () => scratch.stop() };
  } catch (error) {
    await scratch.stop();
    throw error;
  }
}
