import { Readable } from 'node:stream';
import { clientAddress } from '../../core/access/requests';
import { RowproofError } from '../../core/errors';
import { type Download, downloadSchema } from '../../operations/download';
import type { Caller } from '../../operations/operation';
import { takesFile } from '../../operations/received';
import { requireHealthy } from '../../operations/setup/health';
import { requireReady } from '../../operations/system/status';
import { callerOfToken } from '../../operations/users/authenticate';
import { refusalResponse } from '../failure';
import { readBody, receiveBody } from './body';
import { answerFire, FIRE_PATH } from './fire-trigger';
import { openApiDocument } from './openapi';
import { routes } from './routes';
import type { Route } from './routes/route';

const NO_STORE = { 'Cache-Control': 'no-store' };

function match(path: string, segments: string[]): Record<string, string> | undefined {
  const parts = path.split('/');
  if (parts.length !== segments.length) return undefined;
  const parameters: Record<string, string> = {};
  for (const [index, part] of parts.entries()) {
    if (part.startsWith('{')) parameters[part.slice(1, -1)] = segments[index] ?? '';
    else if (part !== segments[index]) return undefined;
  }
  return parameters;
}

function findRoute(method: string, segments: string[]): { route: Route; parameters: Record<string, string> } {
  const matches = routes.flatMap((route) => {
    const parameters = match(route.path, segments);
    return parameters ? [{ route, parameters }] : [];
  });
  const found = matches.find(({ route }) => route.method === method);
  if (found) return found;
  if (matches.length === 0)
    throw new RowproofError('NOT_FOUND', 'There is no such route. /api/openapi.json lists them all.');
  throw new RowproofError(
    'METHOD_NOT_ALLOWED',
    `This route takes ${[...new Set(matches.map(({ route }) => route.method))].join(', ')}.`,
  );
}

async function callerOf(
  request: Request,
  cookieCaller: () => Promise<Caller | null>,
): Promise<Caller | null> {
  const authorization = request.headers.get('authorization');
  if (authorization !== null && !/^Basic /i.test(authorization)) {
    const caller = await callerOfToken(
      authorization.replace(/^Bearer +/i, ''),
      clientAddress(request.headers),
    );
    if (!caller)
      throw new RowproofError('UNAUTHENTICATED', 'The API token is not valid, or its user is disabled.');
    return caller;
  }
  // The site's gate has checked that a write with the cookie comes from this site.
  return cookieCaller();
}

async function answer(request: Request, cookieCaller: () => Promise<Caller | null>): Promise<Response> {
  const { pathname, searchParams } = new URL(request.url);
  const method = request.method === 'HEAD' ? 'GET' : request.method;
  if (method === 'GET' && pathname === '/api/openapi.json') return Response.json(openApiDocument());
  if (method === 'GET' && pathname === '/api/health') {
    await requireHealthy();
    return Response.json({ status: 'ok' }, { headers: NO_STORE });
  }
  if (method === 'GET' && pathname === '/api/ready')
    return Response.json({ status: 'ok', workers: await requireReady() }, { headers: NO_STORE });

  const segments = pathname.replace(/\/$/, '').split('/');
  const query = Object.fromEntries([...searchParams].filter(([, value]) => value !== ''));
  const flowId = match(FIRE_PATH, segments)?.id;
  if (flowId !== undefined) return answerFire(request, flowId, query);

  const { route, parameters } = findRoute(method, segments);
  const caller = await callerOf(request, cookieCaller);
  const read = takesFile(route.operation.input) ? receiveBody : readBody;
  const body: Record<string, unknown> =
    caller && method !== 'GET' && method !== 'DELETE' ? await read(request) : {};
  const repeated = Object.keys(parameters).find(
    (name) => Object.hasOwn(body, name) && body[name] !== parameters[name],
  );
  if (repeated)
    throw new RowproofError('INVALID_INPUT', `Unknown field "${repeated}": the address gives it.`);

  const result = await route.operation(caller, { ...query, ...body, ...parameters } as never);
  if (route.operation.output !== downloadSchema)
    return Response.json(result, { status: route.status, headers: NO_STORE });
  const { filename, contentType, chunks } = result as Download;
  // Node's default strategy would queue thousands of chunks for a slow reader.
  const paced = { strategy: { highWaterMark: 1 } };
  const stream = Readable.toWeb(Readable.from(chunks, { objectMode: false }), paced) as ReadableStream;
  return new Response(stream, {
    headers: {
      ...NO_STORE,
      'Content-Type': contentType,
      'Content-Disposition': `attachment; filename="${filename}"`,
    },
  });
}

/** Answers any REST request. Every failure leaves in the one error envelope. */
export function handleRest(request: Request, cookieCaller: () => Promise<Caller | null>): Promise<Response> {
  return answer(request, cookieCaller).catch(refusalResponse);
}
