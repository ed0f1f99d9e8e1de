import { z } from 'zod';
import { MASK } from '../access/mask';
import { messageOf } from '../errors';
import { compileDatePattern } from '../values/date-pattern';

export const fieldFunctionLabels = {
  Date2Str: 'Convert Date to String',
  Str2Date: 'Convert String to Date',
  Upper: 'Upper case',
  Lower: 'Lower case',
  Trim: 'Trim',
  StaticStr: 'Static String',
  StaticShort: 'Static Short',
  StaticInt: 'Static Integer',
  StaticLong: 'Static Long',
  StaticFloat: 'Static Float',
  StaticDouble: 'Static Double',
  StaticBD: 'Static Big Decimal',
  LocalTs: 'Local Timestamp',
  LocalDate: 'Local Date',
  TsOff: 'Timestamp with Offset',
  RecordID: 'Record ID',
  CustomFn: 'Custom function',
} as const;

export const unpredictableTypes = ['LocalTs', 'LocalDate', 'TsOff', 'RecordID', 'CustomFn'] as const;

const pattern = z
  .string()
  .min(1, 'must not be empty')
  .max(200)
  .superRefine((value, context) => {
    try {
      compileDatePattern(value);
    } catch (error) {
      context.addIssue({ code: 'custom', message: messageOf(error) });
    }
  });

/** A JSON number beyond 2^53 has already lost digits, so such a value must come as text. */
export const exactNumber = z
  .number()
  .refine(
    (value) => Math.abs(value) <= Number.MAX_SAFE_INTEGER,
    'is too large for a JSON number; send it as text',
  );

function numeral(form: RegExp, error: string, number: z.ZodNumber = exactNumber): z.ZodType<string | number> {
  // The mask is what an editor who may not see the number sends back.
  return z
    .union([z.string(), number], { error })
    .refine((value) => value === MASK || form.test(String(value)), error);
}

const DECIMAL = /^-?\d+(?:\.\d+)?(?:e[+-]?\d{1,3})?$/i;

export const fieldFunctionSchema = z.discriminatedUnion(
  'type',
  [
    z.strictObject({ type: z.enum(['Date2Str', 'Str2Date']), pattern }),
    z.strictObject({ type: z.enum(['Upper', 'Lower', 'Trim']) }),
    z.strictObject({ type: z.literal('StaticStr'), value: z.string().max(10_000) }),
    z.strictObject({
      type: z.enum(['StaticShort', 'StaticInt', 'StaticLong']),
      value: numeral(/^-?\d+$/, 'must be a whole number'),
    }),
    z.strictObject({
      type: z.enum(['StaticFloat', 'StaticDouble']),
      value: numeral(DECIMAL, 'must be a number', z.number()),
    }),
    z.strictObject({ type: z.literal('StaticBD'), value: numeral(DECIMAL, 'must be a number') }),
    // Their settings belong to the tool that runs them.
    z.looseObject({ type: z.enum(unpredictableTypes) }),
  ],
  { error: `must be one of ${Object.keys(fieldFunctionLabels).join(', ')}` },
);

export type FieldFunction = z.infer<typeof fieldFunctionSchema>;
export type FieldFunctionType = FieldFunction['type'];
