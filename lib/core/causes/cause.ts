/** What the REST API, the pages and the command line show of a run's causes. */
import { z } from 'zod';
import { recurrences } from '../history/recurrence';
import { differenceTypes } from '../run/difference';

export const causeMeanings = {
  TIME_SHIFT: 'Times differ by one constant amount',
  TRUNCATED: 'Text was cut at one length, or at its first NUL',
  ROUNDED: 'Numbers or times were rounded or cut at one place',
  SCALED: 'Numbers were multiplied by one factor',
  LETTER_CASE: 'Text differs only in its case',
  WHITESPACE: 'Text differs only in its spaces or line endings',
  ENCODING: 'Text was read in the wrong character set, or lost characters or accents',
  ESCAPES_LOST: 'Backslashes were dropped, or were read as escapes',
  NULL_REPLACED: 'NULL became a default value, or empty text became NULL',
  VALUE_MAPPED: 'Each of a few source values always became the same other value',
  COLUMNS_SWAPPED: "Two columns hold each other's values",
  KEY_RANGE_MISSING: 'Three or more rows that follow each other in key order are missing',
  NEWEST_ROWS_MISSING: 'The missing rows have the last keys, or later dates than any row of the target',
  BECAME_NULL: 'Values of the source are NULL on the target',
  CONSTANT_VALUE: 'Four or more different values all became one, such as the time of the load',
  WRAPPED: 'Integers kept only their lowest bits, or were read with the wrong sign',
  DOUBLE_ENCODED: "One side holds the other's value as a JSON string, or as Base64 or hexadecimal text",
  UNEXPLAINED: 'The values fit none of these patterns',
};
export type CauseName = keyof typeof causeMeanings;
export const causeNames = Object.keys(causeMeanings) as [CauseName, ...CauseName[]];

export const causeLabels: Record<CauseName, string> = {
  TIME_SHIFT: 'Time shift',
  TRUNCATED: 'Truncated',
  ROUNDED: 'Rounded',
  SCALED: 'Scaled',
  LETTER_CASE: 'Letter case',
  WHITESPACE: 'Whitespace',
  ENCODING: 'Encoding',
  ESCAPES_LOST: 'Lost backslashes',
  NULL_REPLACED: 'NULL replaced',
  VALUE_MAPPED: 'Values mapped',
  COLUMNS_SWAPPED: 'Columns swapped',
  KEY_RANGE_MISSING: 'Range missing',
  NEWEST_ROWS_MISSING: 'Newest missing',
  BECAME_NULL: 'Became NULL',
  CONSTANT_VALUE: 'One value',
  WRAPPED: 'Wrapped around',
  DOUBLE_ENCODED: 'Encoded twice',
  UNEXPLAINED: 'Unexplained',
};

export const causeSchema = z
  .object({
    id: z.string().describe('Pass it as `group` to the differences route'),
    cause: z.enum(causeNames),
    column: z.string().nullable().describe('Null for a cause of whole rows'),
    columns: z.array(z.string()).describe('Every column that it explains; two for a swap'),
    differenceType: z.enum(differenceTypes),
    count: z.number().describe('Its rows that are not fixed yet'),
    found: z.number().describe('Its rows as the run ended'),
    explanation: z.string().describe('One sentence; names and values stand between backticks'),
    suggestion: z.string().describe('The likely fix'),
    tolerate: z
      .object({
        label: z.string(),
        options: z.record(z.string(), z.union([z.string(), z.number(), z.boolean()])),
      })
      .nullable()
      .describe('Run options under which these rows would not be reported'),
  })
  .meta({ id: 'Cause' });
export type CauseView = z.infer<typeof causeSchema>;

const keySpanSchema = z.object({
  id: z.string().describe('Pass it as `group` to the differences route'),
  part: z.number().describe('Which of the equal parts of the key order it is, from 0'),
  firstKey: z.string().describe('The first key in it that differed'),
  lastKey: z.string(),
  differenceType: z.enum(differenceTypes),
  count: z.number(),
});
export type KeySpanView = z.infer<typeof keySpanSchema>;

export const breakdownSchema = z
  .object({
    parts: z.number().describe('Into how many parts of equal row count the scanned keys are divided'),
    spans: z.array(keySpanSchema),
    recurrences: z
      .array(z.object({ recurrence: z.enum(recurrences), count: z.number() }))
      .describe('Empty when no earlier run of the entity compared rows'),
  })
  .meta({ id: 'Breakdown' });
export type Breakdown = z.infer<typeof breakdownSchema>;
