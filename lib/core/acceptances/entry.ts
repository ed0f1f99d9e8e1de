/** An acceptance names one of four things: a finding, a row or one cell of it, a column, or a cause. */
import { z } from 'zod';
import { causeLabels, causeNames } from '../causes/cause';
import { nameSchema } from '../entity/definition';
import { findingKinds } from '../structure/finding';

/** A JSON number with more digits than this may already have been rounded. */
const EXACT_DIGITS = 15;

function isExact(part: string | number | boolean): boolean {
  return typeof part !== 'number' || Number.isSafeInteger(part) || isShortFraction(part);
}

function isShortFraction(part: number): boolean {
  return !Number.isInteger(part) && Number(part.toPrecision(EXACT_DIGITS)) === part;
}

const keyPartSchema = z
  .union([z.string().max(40_000), z.number(), z.boolean()], {
    error: 'must be one value, such as 42 or "abc"',
  })
  .refine(isExact, 'has too many digits for a JSON number; put it in quotes');

export const subjectFields = {
  kind: z.enum(findingKinds).optional().describe('Accepts the findings of this kind'),
  object: z.string().min(1).max(4000).optional().describe('With `kind`: only the findings with this object'),
  table: nameSchema.optional().describe("The source's name for the table"),
  key: z
    .record(nameSchema, keyPartSchema)
    .optional()
    .describe('Accepts one row: each key column with its value. Send a long number as text'),
  column: nameSchema
    .optional()
    .describe('Accepts the values of this column; with `key` in that row, with `cause` those of that cause'),
  cause: z.enum(causeNames).optional().describe('Accepts the differences that have this cause'),
};

export const termFields = {
  reason: z
    .string()
    .trim()
    .min(1)
    .max(2000)
    .regex(/^[^\0]*$/, 'must not contain a NUL character')
    .describe('Why this may differ'),
  until: z.iso
    .date({ error: 'must be a day of the calendar, written like 2027-06-30' })
    .nullish()
    .describe('The last day, in UTC, on which it holds'),
};

export const entrySchema = z.strictObject({ ...subjectFields, ...termFields });
export type Entry = z.infer<typeof entrySchema>;
export type Subject = Omit<Entry, keyof typeof termFields>;

/** An entry as a run gets it. */
export const acceptanceSchema = entrySchema.extend({
  id: z.string(),
  /** For a row: the prints of the values to which it is tied. Without them it holds for any values. */
  seen: z.array(z.string()).optional(),
});
export type Acceptance = z.infer<typeof acceptanceSchema>;

/** Why these fields name nothing, or two things at once: the field at fault, and the rest of a sentence about it. */
export function faultOf(subject: Subject): [field: keyof Subject, message: string] | undefined {
  const { kind, object, table, key, column, cause } = subject;
  if (kind) {
    const stray = (['key', 'column', 'cause'] as const).find((field) => subject[field] !== undefined);
    return stray && [stray, 'does not go with "kind", which takes "table" and "object"'];
  }
  if (object) return ['kind', 'is required with "object"'];
  if (cause && key) return ['cause', 'does not go with "key"; accept the row or the cause'];
  if (cause === 'UNEXPLAINED')
    return [
      'cause',
      'cannot be the unexplained one, which any damage would fit; accept the rows or the column',
    ];
  if (!cause && !key && !column) return ['kind', 'is required, unless "key", "column" or "cause" is given'];
  if (!table && (key || column)) return ['table', `is required with "${key ? 'key' : 'column'}"`];
  return key && Object.keys(key).length === 0 ? ['key', "must give the row's key columns"] : undefined;
}

export function dayOf(time: Date): string {
  return time.toISOString().slice(0, 10);
}

export function holds({ until }: Pick<Entry, 'until'>, time = new Date()): boolean {
  return !until || dayOf(time) <= until;
}

/** What an entry accepts, in words that can follow "Accepted". */
export function describeSubject({ kind, object, table, key, column, cause }: Subject): string {
  const within = table ? ` of "${table}"` : '';
  if (kind) {
    const words = `"${kind.toLowerCase().replaceAll('_', ' ')}"`;
    return `${object ? `the finding ${words} for "${object}"` : `every finding ${words}`}${within}`;
  }
  const cell = column && `the column "${column}"`;
  // No entry has this cause. It stands for one that would tell of masked values.
  const named = cause && (cause === 'UNEXPLAINED' ? 'a withheld cause' : `the cause "${causeLabels[cause]}"`);
  if (named) return `${named} in ${cell ? cell + within : table ? `"${table}"` : 'every table'}`;
  const parts = Object.entries(key ?? {}).map(([name, value]) => `${name} = ${value}`);
  return [cell, key && `the row ${parts.join(', ')}`].filter(Boolean).join(' in ') + within;
}
