import type { z } from 'zod';
import { type FieldErrors, RowproofError } from './errors';
import { quoteAll } from './wording';

const MOST_ISSUES = 10;

export function describeIssue(issue: z.core.$ZodRawIssue): string | undefined {
  switch (issue.code) {
    case 'invalid_type':
      return issue.input === undefined
        ? 'is required'
        : `must be ${/^[aeiou]/.test(issue.expected) ? 'an' : 'a'} ${issue.expected}`;
    case 'invalid_value':
      return `must be one of ${issue.values.map(String).join(', ')}`;
    case 'invalid_union':
      return 'has a value of the wrong type';
    case 'too_big':
      return `must be at most ${issue.maximum}${issue.origin === 'string' ? ' characters' : issue.origin === 'array' ? ' items' : ''}`;
    case 'too_small':
      return issue.minimum === 1 && issue.origin !== 'number'
        ? 'must not be empty'
        : `must be at least ${issue.minimum}`;
    default:
      return undefined;
  }
}

/** Parses input, or throws an error that names each field at fault. */
export function parseInput<Schema extends z.ZodType>(schema: Schema, input: unknown): z.output<Schema> {
  const parsed = schema.safeParse(input, { error: describeIssue });
  if (parsed.success) return parsed.data;
  const fields: FieldErrors = {};
  const sentences = parsed.error.issues.slice(0, MOST_ISSUES).map((issue) => {
    const path = issue.path.map(String);
    if (issue.code === 'unrecognized_keys') {
      return `Unknown field ${quoteAll(issue.keys.slice(0, MOST_ISSUES).map((key) => [...path, key.slice(0, 100)].join('.')))}.`;
    }
    fields[path.join('.')] ??= `${issue.message.charAt(0).toUpperCase()}${issue.message.slice(1)}.`;
    return `${path.length > 0 ? path.join('.') : 'The input'} ${issue.message}.`;
  });
  throw new RowproofError('INVALID_INPUT', sentences.join(' '), fields);
}
