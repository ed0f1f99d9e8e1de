import { listInheritedRules } from '../../../operations/access/inherited';
import { acceptTls } from '../../../operations/connections/accept-tls';
import { getPolicy, setPolicy } from '../../../operations/connections/policy';
import { getConnection, listConnections, listEngines } from '../../../operations/connections/read';
import { testConnection } from '../../../operations/connections/test';
import { createConnection, updateConnection, deleteConnection } from '../../../operations/connections/write';
import { collection, route, type Route } from './route';

export const connectionRoutes: Route[] = [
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
  route('POST', '/api/connections/{id}/accept-tls', acceptTls),
  route('GET', '/api/connections/{id}/policy', getPolicy),
  route('PUT', '/api/connections/{id}/policy', setPolicy),
  route('GET', '/api/connections/{id}/policy/inherited', listInheritedRules),
];
