import { z } from 'zod';
import { createDocument, type ZodOpenApiOperationObject, type ZodOpenApiPathsObject } from 'zod-openapi';
import manifest from '../../../package.json';
import { lowestRoleFor } from '../../core/access/roles';
import { firedSchema } from '../../core/scheduler/views';
import { downloadSchema } from '../../operations/download';
import { receivedSchema, takesFile } from '../../operations/received';
import { fireInput } from '../../operations/scheduler/triggers';
import { FIRE_PATH, TOKEN_HEADER } from './fire-trigger';
import { routes } from './routes';
import type { Route } from './routes/route';

const errorSchema = z
  .object({
    error: z.object({
      code: z.string(),
      message: z.string(),
      fields: z.record(z.string(), z.string()).optional(),
      stale: z
        .object({
          version: z.string(),
          changes: z.array(z.object({ by: z.string(), at: z.string(), fields: z.array(z.string()) })),
        })
        .optional()
        .describe(
          'For a save over changes that its sender had not seen: the present version, and those changes',
        ),
    }),
  })
  .meta({ id: 'Error' });

const json = (schema: z.ZodType): { 'application/json': { schema: z.ZodType } } => ({
  'application/json': { schema },
});

const fileBody = {
  required: true,
  content: { 'application/octet-stream': { schema: z.string().meta({ format: 'binary' }) } },
};

function describe(
  { method, path, operation, status }: Route,
  operationId: string,
): ZodOpenApiOperationObject {
  const fields = Object.entries(operation.input.shape as Record<string, z.ZodType>).filter(
    ([, schema]) => schema !== receivedSchema,
  );
  const isFile = takesFile(operation.input);
  const inPath = ([name]: [string, z.ZodType]): boolean => path.includes(`{${name}}`);
  const rest = z.strictObject(Object.fromEntries(fields.filter((field) => !inPath(field))));
  const hasBody = !isFile && method !== 'GET' && method !== 'DELETE' && Object.keys(rest.shape).length > 0;
  const content =
    operation.output === downloadSchema ? { '*/*': { schema: z.string() } } : json(operation.output);
  return {
    operationId,
    summary: operation.summary,
    description: `Takes at least the ${lowestRoleFor(operation.permission)} role${operation.orSelf ? ', unless it is about the caller' : ''}.`,
    tags: [path.split('/')[2] ?? ''],
    requestParams: {
      path: z.object(Object.fromEntries(fields.filter(inPath).map(([name]) => [name, z.string()]))),
      ...(hasBody ? {} : { query: rest }),
    },
    ...(hasBody ? { requestBody: { content: json(rest) } } : {}),
    ...(isFile ? { requestBody: fileBody } : {}),
    responses: {
      [String(status) as '200']: { description: 'Done', content },
      default: { description: 'Refused or failed', content: json(errorSchema) },
    },
  };
}

const fireTrigger: ZodOpenApiOperationObject = {
  operationId: 'fireTrigger',
  summary: 'Fire a trigger flow from outside',
  tags: ['triggers'],
  security: [{ triggerToken: [] }],
  requestParams: { path: z.object({ id: z.string() }), query: fireInput },
  responses: {
    '200': { description: 'The firing has ended', content: json(firedSchema) },
    '202': { description: 'The firing is queued, or still going', content: json(firedSchema) },
    default: { description: 'Refused', content: json(errorSchema) },
  },
};

/** Made from the schemas that check the requests, so the two cannot drift apart. */
export function openApiDocument(): object {
  const open = (operationId: string, summary: string): ZodOpenApiOperationObject => ({
    operationId,
    summary,
    security: [],
    responses: { '200': { description: 'Done', content: json(z.looseObject({})) } },
  });
  const paths: ZodOpenApiPathsObject = {
    '/api/health': { get: open('getHealth', 'Answers 200 once the site and the store are ready') },
    '/api/ready': {
      get: open('getReadiness', 'Answers 200 while the store answers and a worker is running'),
    },
    '/api/openapi.json': { get: open('getOpenApi', 'This document') },
    [FIRE_PATH]: { post: fireTrigger },
  };
  const named = new Set<string>();
  for (const route of routes) {
    const { name } = route.operation;
    const wanted = named.has(name) ? `${name}${route.method === 'PUT' ? 'WithPut' : 'ById'}` : name;
    let operationId = wanted;
    for (let count = 2; named.has(operationId); count++) operationId = `${wanted}${count}`;
    named.add(operationId);
    paths[route.path] = { ...paths[route.path], [route.method.toLowerCase()]: describe(route, operationId) };
  }
  return createDocument({
    openapi: '3.1.0',
    info: { title: 'Rowproof', version: manifest.version, description: manifest.description },
    components: {
      securitySchemes: {
        token: { type: 'http', scheme: 'bearer' },
        triggerToken: { type: 'apiKey', in: 'header', name: TOKEN_HEADER },
      },
    },
    security: [{ token: [] }],
    paths,
  });
}
