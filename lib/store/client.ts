import { setFlagsFromString } from 'node:v8';
import { PrismaPg } from '@prisma/adapter-pg';
import { StoreClient } from './connection';
import { type Prisma, PrismaClient } from './generated/client';
import { perProcess } from './per-process';
import { storeUrl } from './settings';

export type Transaction = Prisma.TransactionClient;
export type * from './generated/client';

const client = perProcess<PrismaClient>('store');

/**
 * On the embedded store, an open transaction blocks every other client. So keep
 * transactions short, and inside one use only the client that it was given.
 */
export function store(): PrismaClient {
  return (client.value ??= connect());
}

function connect(): PrismaClient {
  // Prisma's query compiler is WebAssembly. Optimising it takes seconds of a core during the first run, and saves less.
  setFlagsFromString('--no-wasm-dynamic-tiering');
  setFlagsFromString('--no-wasm-tier-up');
  return new PrismaClient({
    adapter: new PrismaPg({
      connectionString: storeUrl(),
      max: 10,
      idleTimeoutMillis: 60_000,
      connectionTimeoutMillis: 60_000,
      Client: StoreClient,
    }),
    transactionOptions: { maxWait: 60_000, timeout: 120_000 },
  });
}

export async function closeStore(): Promise<void> {
  await client.value?.$disconnect();
  client.value = undefined;
}

export function isUniqueViolation(error: unknown): boolean {
  return error instanceof Error && 'code' in error && error.code === 'P2002';
}

/** Holds a lock on a name until the transaction ends. */
export async function lockName(transaction: Transaction, name: string): Promise<void> {
  await transaction.$executeRaw`SELECT pg_advisory_xact_lock(hashtext(${name}))`;
}

/** For text from elsewhere, such as a database's error message: the store refuses NUL. */
export function storable(text: string): string {
  return text.replaceAll('\0', '␀');
}
