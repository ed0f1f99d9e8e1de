import { clientAddress } from '../../core/access/requests';
import { isRowproofError, RowproofError } from '../../core/errors';
import { fireTrigger } from '../../operations/scheduler/triggers';
import { readBody } from './body';

export const FIRE_PATH = '/api/triggers/{id}/fire';
export const TOKEN_HEADER = 'X-Trigger-Token';

/** A sender's payload need not be a JSON object. */
function payloadOf(request: Request): Promise<object> {
  return readBody(request).catch((error: unknown) => {
    if (isRowproofError(error) && error.code === 'INVALID_INPUT') return {};
    throw error;
  });
}

export async function answerFire(request: Request, id: string, query: object): Promise<Response> {
  if (request.method !== 'POST') throw new RowproofError('METHOD_NOT_ALLOWED', 'This route takes POST.');
  const sender = { token: request.headers.get(TOKEN_HEADER), address: clientAddress(request.headers) };
  const fired = await fireTrigger(id, sender, async () => ({
    ...(await payloadOf(request)),
    ...query,
  }));
  return Response.json(fired, { status: fired.status === 'queued' ? 202 : 200 });
}
