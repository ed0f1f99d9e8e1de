import { notFound, redirect } from 'next/navigation';
import { connection } from 'next/server';
import { cache } from 'react';
import { isRowproofError } from '../core/errors';
import type { Caller } from '../operations/operation';
import { cookieCaller } from './auth';

/** What a page is told of its address. `Name` is each bracketed part of its path. */
export interface Visit<Name extends string = never> {
  params: Promise<Record<Name, string>>;
  searchParams: Promise<Record<string, string>>;
}

/** The signed-in user, read once per request. */
export const visitor = cache(async (): Promise<Caller | null> => {
  await connection();
  return cookieCaller();
});

/** Sends anyone who is not signed in to the sign-in page, and from there back to `path`. */
export async function pageCaller(path: string): Promise<Caller> {
  return (await visitor()) ?? redirect(path === '/' ? '/login' : `/login?next=${encodeURIComponent(path)}`);
}

/** Shows the "not found" page when the thing that the address names does not exist. */
export function orNotFound<T>(read: Promise<T>): Promise<T> {
  return read.catch((error: unknown) => {
    if (isRowproofError(error) && ['NOT_FOUND', 'INVALID_INPUT'].includes(error.code)) notFound();
    throw error;
  });
}

/** Pages show their lists whole. */
export const ALL = { limit: 5000 };
