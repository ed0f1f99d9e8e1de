import type { z } from 'zod';
import type { Caller, Operation } from '../../../operations/operation';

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

export function route(method: Method, path: string, operation: AnyOperation, status = 200): Route {
  return { method, path, operation, status };
}

/** PUT and PATCH both change only the fields that they are given. */
export function collection(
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
