import type { z } from 'zod';
import { createConnection } from '../../operations/connections/create';
import { deleteConnection } from '../../operations/connections/delete';
import { getPolicy, setPolicy } from '../../operations/connections/policy';
import { getConnection, listConnections, listEngines } from '../../operations/connections/read';
import { testConnection } from '../../operations/connections/test';
import { updateConnection } from '../../operations/connections/update';
import { describeEntity } from '../../operations/entities/columns';
import { createEntities, createEntity } from '../../operations/entities/create';
import { deleteEntity } from '../../operations/entities/delete';
import { discoverTables } from '../../operations/entities/discover';
import { getEntity, listEntities } from '../../operations/entities/read';
import { updateEntity } from '../../operations/entities/update';
import type { Caller, Operation } from '../../operations/operation';
import { createPipeline } from '../../operations/pipelines/create';
import { deletePipeline } from '../../operations/pipelines/delete';
import { getPipeline, listPipelines } from '../../operations/pipelines/read';
import { updatePipeline } from '../../operations/pipelines/update';
import { getReconciliation, listReconciliations } from '../../operations/reconciliations/read';
import { reconcileRun } from '../../operations/reconciliations/reconcile';
import { startReconciliation } from '../../operations/reconciliations/start';
import { cancelRun } from '../../operations/runs/cancel';
import { cancelOrDeleteRun } from '../../operations/runs/delete';
import { listDifferences } from '../../operations/runs/differences';
import { exportRun } from '../../operations/runs/export';
import { getRun, listRuns } from '../../operations/runs/read';
import { resumeRun } from '../../operations/runs/resume';
import { startRun } from '../../operations/runs/start';
import { createToken } from '../../operations/tokens/create';
import { deleteToken } from '../../operations/tokens/delete';
import { getToken, listTokens } from '../../operations/tokens/read';
import { renameToken } from '../../operations/tokens/rename';
import { changePassword } from '../../operations/users/change-password';
import { createUser } from '../../operations/users/create';
import { deleteUser } from '../../operations/users/delete';
import { getMe, getUser, listUsers } from '../../operations/users/read';
import { updateUser } from '../../operations/users/update';

export type Method = 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';

/** Any operation, whatever its input. */
export type AnyOperation = Pick<Operation, 'name' | 'summary' | 'permission' | 'orSelf'> & {
  input: z.ZodObject;
  output: z.ZodType;
} & ((caller: Caller | null, input: never) => Promise<unknown>);

export interface Route {
  method: Method;
  /** Each `{name}` is a field of the operation's input. */
  path: string;
  operation: AnyOperation;
  status: number;
}

function route(method: Method, path: string, operation: AnyOperation, status = 200): Route {
  return { method, path, operation, status };
}

/** PUT and PATCH both change only the fields that they are given. */
function collection(
  path: string,
  verbs: Record<'list' | 'create' | 'get' | 'update' | 'remove', AnyOperation>,
): Route[] {
  const member = `${path}/{id}`;
  return [
    route('GET', path, verbs.list),
    route('POST', path, verbs.create, 201),
    route('GET', member, verbs.get),
    route('PATCH', member, verbs.update),
    route('PUT', member, verbs.update),
    route('DELETE', member, verbs.remove),
  ];
}

const ENTITIES = '/api/pipelines/{pipelineId}/entities';
const RUN = '/data-comparison/runs/{jobId}';

/** The first route that matches wins, so fixed names come before ids. */
export const routes: Route[] = [
  route('GET', '/api/me', getMe),
  route('POST', '/api/me/password', changePassword),
  ...collection('/api/users', {
    list: listUsers,
    create: createUser,
    get: getUser,
    update: updateUser,
    remove: deleteUser,
  }),
  ...collection('/api/users/{userId}/tokens', {
    list: listTokens,
    create: createToken,
    get: getToken,
    update: renameToken,
    remove: deleteToken,
  }),

  route('GET', '/api/engines', listEngines),
  route('POST', '/api/connections/test', testConnection),
  ...collection('/api/connections', {
    list: listConnections,
    create: createConnection,
    get: getConnection,
    update: updateConnection,
    remove: deleteConnection,
  }),
  route('POST', '/api/connections/{id}/test', testConnection),
  route('GET', '/api/connections/{id}/policy', getPolicy),
  route('PUT', '/api/connections/{id}/policy', setPolicy),

  ...collection('/api/pipelines', {
    list: listPipelines,
    create: createPipeline,
    get: getPipeline,
    update: updatePipeline,
    remove: deletePipeline,
  }),
  route('GET', '/api/pipelines/{pipelineId}/tables', discoverTables),
  route('POST', `${ENTITIES}/batch`, createEntities, 201),
  ...collection(ENTITIES, {
    list: listEntities,
    create: createEntity,
    get: getEntity,
    update: updateEntity,
    remove: deleteEntity,
  }),
  route('GET', `${ENTITIES}/{id}/columns`, describeEntity),

  route('POST', '/data-comparison/runs', startRun, 202),
  route('GET', '/data-comparison/runs', listRuns),
  route('GET', RUN, getRun),
  route('DELETE', RUN, cancelOrDeleteRun),
  route('POST', `${RUN}/cancel`, cancelRun),
  route('POST', `${RUN}/resume`, resumeRun, 202),
  route('GET', `${RUN}/differences`, listDifferences),
  route('GET', `${RUN}/export`, exportRun),
  route('POST', `${RUN}/reconciliation`, reconcileRun),
  route('POST', `${RUN}/reconciliations`, startReconciliation, 202),
  route('GET', `${RUN}/reconciliations`, listReconciliations),
  route('GET', '/data-comparison/reconciliations/{id}', getReconciliation),
];
