import type { Failure } from '@/lib/core/errors';
import type { ActionResult } from '@/lib/core/views';

export const UNREACHABLE: Failure = {
  code: 'UNAVAILABLE',
  message: 'Rowproof did not answer. Check that it is running, and try again.',
};

/** Reads go through REST, because server actions run one at a time and would queue behind each other. */
export async function request<T>(path: string, init?: RequestInit): Promise<ActionResult<T>> {
  try {
    const response = await fetch(path, init);
    const body = (await response.json()) as T & { error: Failure };
    return response.ok ? { ok: true, value: body } : { ok: false, error: body.error };
  } catch {
    return { ok: false, error: UNREACHABLE };
  }
}

export function post<T>(path: string, body: object, signal?: AbortSignal): Promise<ActionResult<T>> {
  return request(path, { method: 'POST', body: JSON.stringify(body), signal });
}

/** A query fails by rejecting. */
export function unwrap<T>(result: ActionResult<T>): Promise<T> {
  return result.ok ? Promise.resolve(result.value) : Promise.reject(result.error);
}
