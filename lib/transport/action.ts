import type { z } from 'zod';
import type { ActionResult } from '../core/views';
import type { Operation } from '../operations/operation';
import { cookieCaller } from './auth';
import { reportFailure } from './failure';

/** Calls an operation for a server action. Its input comes from the browser, and is checked like any other. */
export async function act<Input extends z.ZodObject, Output>(
  operation: Operation<Input, Output>,
  input: unknown,
): Promise<ActionResult<Output>> {
  try {
    return { ok: true, value: await operation(await cookieCaller(), input as z.input<Input>) };
  } catch (error) {
    return { ok: false, error: reportFailure(error) };
  }
}

export type Acted<Called extends (...parameters: never[]) => Promise<unknown>> = Promise<
  ActionResult<Awaited<ReturnType<Called>>>
>;
