import { setTimeout } from 'node:timers/promises';
import { type Failure, isErrorCode, isRowproofError, messageOf, RowproofError } from '../../core/errors';

const REQUEST_SECONDS = 120;
/** Long enough for the site to be restarted under a workflow that is being watched. */
const PATIENCE_SECONDS = 60;

export interface Client {
  url: string;
  /** Tries again for a while when the site does not answer. */
  get<T>(path: string): Promise<T>;
  /** Never tries again, which could start a workflow twice. */
  post<T>(path: string, body: object): Promise<T>;
}

function readSettings(): { url: string; token: string } {
  const [url = '', token = ''] = [process.env.ROWPROOF_URL?.trim(), process.env.ROWPROOF_TOKEN?.trim()];
  if (!/^https?:\/\/[^@]+$/i.test(url) || !URL.canParse(url))
    throw new RowproofError(
      'INVALID_INPUT',
      'Set ROWPROOF_URL to the address of the site, such as http://localhost:3000.',
    );
  if (!/^[ -~]+$/.test(token))
    throw new RowproofError(
      'UNAUTHENTICATED',
      'Set ROWPROOF_TOKEN to an API token. The Account page makes one.',
    );
  return { url: url.replace(/\/+$/, ''), token };
}

export function connect(signal: AbortSignal): Client {
  const { url, token } = readSettings();
  let hasAnswered = false;

  async function send<T>(path: string, request: RequestInit = {}): Promise<T> {
    const response = await fetch(url + path, {
      ...request,
      headers: { Authorization: `Bearer ${token}`, 'Content-Type': 'application/json' },
      // A redirect would turn the POST into a GET, which lists workflows and starts none.
      redirect: 'manual',
      signal: AbortSignal.any([signal, AbortSignal.timeout(REQUEST_SECONDS * 1000)]),
    }).catch((error: Error) => {
      signal.throwIfAborted();
      throw new RowproofError(
        'UNAVAILABLE',
        `Cannot reach ${url}: ${messageOf(error.cause ?? error) || 'the connection was refused'}.`,
      );
    });
    const body = (await response.json().catch(() => undefined)) as (T & { error?: Failure }) | undefined;
    hasAnswered ||= response.ok;
    if (response.ok && body) return body;
    const { code = null, message = '' } = body?.error ?? {};
    if (isErrorCode(code)) throw new RowproofError(code, message);
    throw new RowproofError(
      'UNAVAILABLE',
      `${url} answered ${response.status}, and not as Rowproof does. Check ROWPROOF_URL.`,
    );
  }

  async function get<T>(path: string): Promise<T> {
    for (const deadline = Date.now() + PATIENCE_SECONDS * 1000; ; await setTimeout(1000)) {
      try {
        return await send<T>(path);
      } catch (error) {
        const mayPass = isRowproofError(error) && ['UNAVAILABLE', 'INTERNAL_ERROR'].includes(error.code);
        if (!mayPass || !hasAnswered || Date.now() > deadline) throw error;
      }
    }
  }

  return { url, get, post: (path, body) => send(path, { method: 'POST', body: JSON.stringify(body) }) };
}
