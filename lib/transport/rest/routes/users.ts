import { listAuditChoices, listAuditEvents } from '../../../operations/audit/read';
import { getToken, listTokens } from '../../../operations/tokens/read';
import { createToken, renameToken, deleteToken } from '../../../operations/tokens/write';
import { changePassword } from '../../../operations/users/change-password';
import { getMe, getUser, listUsers } from '../../../operations/users/read';
import { deleteUser, createUser, updateUser } from '../../../operations/users/write';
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
