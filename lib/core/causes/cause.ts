/** What the REST API, the pages and the command line show of a run's causes. */
import { z } from 'zod';
import { recurrences } from '../history/recurrence';
import { differenceTypes } from '../run/difference';

export const causeNames = [
  'TIME_SHIFT',
  'TRUNCATED',
  'ROUNDED',
  'SCALED',
  'LETTER_CASE',
  'WHITESPACE',
  'ENCODING',
  'ESCAPES_LOST',
  'NULL_REPLACED',
  'VALUE_MAPPED',
  'COLUMNS_SWAPPED',
  'KEY_RANGE_MISSING',
  'NEWEST_ROWS_MISSING',
  'BECAME_NULL',
  'CONSTANT_VALUE',
  'WRAPPED',
  'DOUBLE_ENCODED',
  'UNEXPLAINED',
] as const;
export type CauseName = (typeof causeNames)[number];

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
