import { listAuditChoices, listAuditEvents } from '../../../operations/audit/read';
import { createToken } from '../../../operations/tokens/create';
import { deleteToken } from '../../../operations/tokens/delete';
import { getToken, listTokens } from '../../../operations/tokens/read';
import { renameToken } from '../../../operations/tokens/rename';
import { changePassword } from '../../../operations/users/change-password';
import { createUser } from '../../../operations/users/create';
import { deleteUser } from '../../../operations/users/delete';
import { getMe, getUser, listUsers } from '../../../operations/users/read';
import { updateUser } from '../../../operations/users/update';
import { collection, route, type Route } from './route';

export const userRoutes: Route[] = [
  route('GET', '/api/me', getMe),
  route('POST', '/api/me/password', changePassword),
  route('GET', '/api/audit', listAuditEvents),
  route('GET', '/api/audit/choices', listAuditChoices),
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
];
