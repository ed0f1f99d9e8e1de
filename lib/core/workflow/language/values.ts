/** The kinds of value that a workflow file holds. Each `meta` tells editors what the reader also takes. */
import { z } from 'zod';
import { nameSchema } from '../../entity/definition';
import { messageOf } from '../../errors';
import { compilePattern } from '../column-match';
import type { ColumnMatch } from '../workflow';
import { parseTableName } from './table-name';

const MAX_PATTERN_LENGTH = 1000;

export const name = nameSchema;
export const names = z
  .array(name)
  .max(32)
  .meta({ type: ['array', 'string'] });

export const tableName = name.refine(
  (text) => parseTableName(text) !== undefined,
  'must be table, schema.table or database.schema.table, with quotes around a part that holds a dot',
);

/** A Map, because an object would lose a column named `__proto__`. */
export function mapOf(value: z.ZodString): z.ZodMap<z.ZodString, z.ZodString> {
  return z.map(name, value).meta({ type: 'object', additionalProperties: { type: 'string' } });
}

export const exactValue = z
  .string()
  .meta({ type: ['string', 'number', 'boolean'] })
  .nullable();

export const sql = z
  .string()
  .max(100_000)
  .refine((text) => !text.includes('\0'), 'must not contain a NUL character');

export const template = sql.refine(
  (text) => !text.replace(/\{\{\s*col_name\s*\}\}/g, '').match(/\{\{\s*[a-z_]\w*\s*\}\}/i),
  'has a placeholder other than {{ col_name }}',
);

function checkPattern(text: string, context: z.RefinementCtx): void {
  try {
    if (text.length <= MAX_PATTERN_LENGTH) compilePattern(text, true);
  } catch (error) {
    const cause = messageOf(error).replace('error parsing regexp: ', '');
    context.addIssue(`is not a pattern in RE2 syntax, which has no look-around or back-reference: ${cause}`);
  }
}

export const pattern = z.string().min(1).max(MAX_PATTERN_LENGTH).superRefine(checkPattern);

const WRAPPED = /^r(["'])(.*)\1$/s;

export const selection = z
  .string()
  .min(1)
  .max(MAX_PATTERN_LENGTH)
  .superRefine((text, context) => {
    const inside = WRAPPED.exec(text)?.[2];
    if (inside !== undefined) checkPattern(inside, context);
    else if (/^r["']/.test(text)) context.addIssue('starts a pattern but lacks its closing quote');
  });

/** A pattern covers the whole name unless it sets its own anchor, so `r".*_ts"` does not leave out `a_tsv`. */
export function toSelectionMatch(text: string): ColumnMatch {
  const inside = WRAPPED.exec(text)?.[2];
  if (inside === undefined) return { column: text };
  return { pattern: /^\^|[^\\]\$$/.test(inside) ? inside : `^(?:${inside})$` };
}
