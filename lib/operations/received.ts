import { z } from 'zod';

/** An operation's input that is a file: the bytes of a request's body, not yet read. */
export interface Received {
  /** What the request says its size is, if it says. */
  declaredBytes: number | null;
  chunks: AsyncIterable<Uint8Array> | Uint8Array[];
}

/** An input whose `body` field has this schema takes the request's body as it is, and the rest from the address. */
export const receivedSchema = z.custom<Received>(
  (value) => typeof value === 'object' && value !== null && 'chunks' in value,
);

export function takesFile({ shape }: z.ZodObject): boolean {
  return shape.body === receivedSchema;
}
