import { RowproofError } from '../../core/errors';
import { FILE_TOO_LARGE, MAX_FILE_BYTES } from '../../core/workflow/language/limits';
import type { Received } from '../../operations/received';
import { readBytes } from '../read-bytes';

export const MAX_BODY_BYTES = 4 << 20;
/** A workflow file has a limit of its own, and escaping it as JSON can triple its size. */
export const MAX_WORKFLOW_BODY_BYTES = 3 * MAX_FILE_BYTES + (1 << 20);

/** A body that is a file. It is left unread, since the operation checks the role first and has its own limit. */
export function receiveBody({ headers, body }: Request): { body: Received } {
  if (/^multipart\//i.test(headers.get('content-type') ?? '')) {
    throw new RowproofError(
      'INVALID_INPUT',
      'Send the file itself as the request body, not a form: with curl, --data-binary @FILE.',
    );
  }
  const length = headers.get('content-length');
  const chunks = (body ?? []) as Received['chunks'];
  return { body: { declaredBytes: length === null ? null : Number(length), chunks } };
}

/** A request's JSON object. An empty body is an empty object. */
export async function readBody(request: Request): Promise<Record<string, unknown>> {
  const [limit, refusal] = /^\/api\/(?:saved-)?workflows\b/.test(new URL(request.url).pathname)
    ? [MAX_WORKFLOW_BODY_BYTES, FILE_TOO_LARGE]
    : [MAX_BODY_BYTES, `A request body may be at most ${MAX_BODY_BYTES >> 20} MB.`];
  const bytes = await readBytes(request, limit, refusal);

  let body: unknown;
  try {
    body = JSON.parse(new TextDecoder('utf-8', { fatal: true }).decode(bytes).trim() || '{}');
  } catch (error) {
    // The parser's own message quotes the text, which may hold a password.
    const place = /at position \d+/.exec(String(error))?.[0];
    throw new RowproofError(
      'INVALID_INPUT',
      `The request body is not valid JSON in UTF-8${place ? ` (${place})` : ''}.`,
    );
  }
  if (typeof body !== 'object' || body === null || Array.isArray(body))
    throw new RowproofError('INVALID_INPUT', 'The request body must be a JSON object.');
  return body as Record<string, unknown>;
}
