import type { ActionResult } from '@/lib/core/views';
import { read } from '../ui/use-resource';

/** A read that needs a body. As a server action it would hold up every other until it ended. */
export function post<T>(path: string, body: object, signal?: AbortSignal): Promise<ActionResult<T>> {
  return read<T>(new Request(path, { method: 'POST', body: JSON.stringify(body) }), signal);
}
