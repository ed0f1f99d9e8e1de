import { z } from 'zod';

const RESERVED = /^(?:sqlite|rowproof)_/i;
const LONGEST = 60;

export const uploadNameSchema = z
  .string()
  .trim()
  .min(1)
  .max(LONGEST)
  .regex(/^[\p{L}\p{N}_][\p{L}\p{M}\p{N}_ -]*$/u, 'must be letters, digits, spaces, hyphens and underscores')
  .refine((name) => !RESERVED.test(name), 'must not start with "sqlite_" or "rowproof_"')
  .describe('Its name as a table of the Uploads connection');

/** The name that is offered for a file's upload. */
export function nameForFile(filename: string): string {
  const stem = filename
    .replace(/\.\w+$/, '')
    .toLowerCase()
    .replace(/[^\p{L}\p{M}\p{N}]+/gu, '_')
    .replace(/^_|_$/g, '');
  return stem.replace(RESERVED, '').slice(0, LONGEST - 4) || 'upload';
}
