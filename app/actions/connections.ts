'use server';

import { acceptTls } from '@/lib/operations/connections/accept-tls';
import { createConnection, deleteConnection, updateConnection } from '@/lib/operations/connections/write';
import { setPolicy } from '@/lib/operations/connections/policy';
import { testConnection } from '@/lib/operations/connections/test';
import { actionOf } from '@/lib/transport/action';

export const create = actionOf(createConnection);
export const update = actionOf(updateConnection);
export const remove = actionOf(deleteConnection);
export const test = actionOf(testConnection);
export const accept = actionOf(acceptTls);
export const savePolicy = actionOf(setPolicy);
