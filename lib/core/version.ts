import { z } from 'zod';

export const versionSchema = z
  .string()
  .max(100)
  .describe('Changes with each edit. A save that sends back an older one is a 409');

export type Versioned<T> = T & { version: string };
