import type { z } from 'zod';
import type { Action } from '../core/views';
import type { Operation } from '../operations/operation';
import { cookieCaller } from './auth';
import { reportFailure } from './failure';

/** An operation as a server action. Its input comes from the browser, and is checked like any other. */
export function actionOf<Input extends z.ZodObject, Output>(
  operation: Operation<Input, Output>,
): Action<object, Output> {
  return async (input) => {
    try {
      return { ok: true, value: await operation(await cookieCaller(), input as z.input<Input>) };
    } catch (error) {
      return { ok: false, error: reportFailure(error) };
    }
  };
}
