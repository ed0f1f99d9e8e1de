import { lookup } from 'node:dns/promises';
import { once } from 'node:events';
import { request as httpRequest, type IncomingMessage } from 'node:http';
import { request as httpsRequest } from 'node:https';
import { at } from '../../core/at';
import {
  fixedAddresses,
  hostOf,
  permitted,
  type Resolver,
} from '../../operations/subscriptions/address-guard';
import type { SendResult } from './result';

const QUOTED_CHARACTERS = 200;

export interface Post {
  url: URL;
  headers: Record<string, string>;
  body: string;
}

interface Network {
  resolve?: Resolver;
  allowList?: string;
}

/** A refusal's first words often give its reason. */
async function openingOf(response: IncomingMessage): Promise<string> {
  const [chunk] = (await Promise.race([once(response, 'data'), once(response, 'end')]).catch(
    () => [],
  )) as Buffer[];
  return (chunk?.toString() ?? '')
    .replace(/[\s\p{Cc}]+/gu, ' ')
    .trim()
    .slice(0, QUOTED_CHARACTERS);
}

/** The name is resolved once, and the socket gets only the addresses that passed, so a second answer cannot differ. */
export async function post(
  { url, headers, body }: Post,
  signal: AbortSignal,
  { resolve = (name) => lookup(name, { all: true }), allowList }: Network = {},
): Promise<SendResult> {
  const host = hostOf(url);
  const addresses = permitted(url, fixedAddresses(host) ?? (await resolve(url.hostname)), allowList);
  const request = (url.protocol === 'https:' ? httpsRequest : httpRequest)(url, {
    method: 'POST',
    headers,
    signal,
    agent: false,
    lookup: (_, { all }, answer) => {
      const { address, family } = at(addresses, 0);
      process.nextTick(() => (all ? answer(null, addresses) : answer(null, address, family)));
    },
  });
  // The socket may still fail after the answer has come, when nothing else listens.
  request.on('error', () => undefined).end(body);
  try {
    const [response] = (await once(request, 'response')) as [IncomingMessage];
    const status = response.on('error', () => undefined).statusCode ?? 0;
    if (status >= 200 && status < 300) return { responseStatus: status, error: null };
    const reason =
      status < 400 ? 'Redirects are not followed: give the final address.' : await openingOf(response);
    return {
      responseStatus: status,
      error: `The receiver answered ${status}. ${reason}`.trim(),
      final: status === 410,
      retryAfterSeconds: Number(response.headers['retry-after']) || undefined,
    };
  } finally {
    request.destroy();
  }
}
