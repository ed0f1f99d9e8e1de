import { z } from 'zod';
import { epochUnits } from '../values/epoch';

function wholeNumber(min: number, max: number): z.ZodNumber {
  const error = `must be a whole number from ${min} to ${max}`;
  return z.number({ error }).int({ error }).min(min, { error }).max(max, { error });
}

function tolerance(max: number): z.ZodDefault<z.ZodNullable<z.ZodNumber>> {
  const error = max === Infinity ? 'must be a number, 0 or more' : `must be a number from 0 to ${max}`;
  const number = z.number({ error }).min(0, { error });
  return (max === Infinity ? number : number.max(max, { error })).nullable().default(null);
}

function limit(): z.ZodDefault<z.ZodNullable<z.ZodNumber>> {
  const error = 'must be a whole number above 0';
  return z.number({ error }).int({ error }).min(1, { error }).nullable().default(null);
}

/** The most items in a page of a list, ids in a request, or failed rows of a workflow's table. */
export const MAX_LISTED = 50_000;
export const MAX_RUNTIME_SECONDS = 86_400;

export const optionsSchema = z
  .strictObject({
    countOnly: z.boolean().default(false).describe('Compare the two row counts and read no row'),
    keyless: z
      .boolean()
      .nullable()
      .default(null)
      .describe(
        'With no primary key: null takes a unique index on NOT NULL columns, else a multiset of rows; true a multiset; false fails',
      ),
    visibleRowsOnly: z
      .boolean()
      .default(false)
      .describe('Under row-level security, the rows that the accounts see are the scope. Nothing is deleted'),
    fetchSize: wholeNumber(1, 50_000)
      .default(10_000)
      .describe('Rows per block; a key range is twenty blocks'),
    maxRuntimeSeconds: wholeNumber(1, MAX_RUNTIME_SECONDS).default(3600),
    maxEmittedDifferences: limit().describe('Stop when there are more; null reads both tables to the end'),
    maxGridRows: limit().describe('Caps what the page loads; null loads as it scrolls'),

    strategy: z.enum(['AUTO', 'STREAM', 'DIGEST']).default('AUTO'),
    parallelism: wholeNumber(1, 32)
      .nullable()
      .default(null)
      .describe('Key ranges read at once; null suits the machine'),
    maxRowsPerSecond: wholeNumber(1, 1_000_000_000)
      .nullable()
      .default(null)
      .describe('Per side; null is unlimited'),

    comparisonProfile: z.enum(['LENIENT', 'STRICT', 'LOSSLESS']).default('LENIENT'),
    stringMode: z.enum(['EXACT', 'IGNORE_CASE', 'TRIM', 'TRIM_IGNORE_CASE']).default('EXACT'),
    timestampMode: z
      .enum(['NORMALIZE_TO_UTC', 'EXACT', 'IGNORE_FRACTIONS', 'IGNORE_TIME', 'IGNORE_DATETIME'])
      .default('NORMALIZE_TO_UTC'),
    temporalPrecision: z
      .enum(['NANOS', 'MICROS', 'MILLIS', 'SECONDS'])
      .nullable()
      .default(null)
      .describe('null follows the profile'),
    tolerateTimezoneShift: z.boolean().default(false),
    epochUnits: z
      .record(z.string(), z.enum(epochUnits))
      .optional()
      .describe('By column: what its numbers count since 1970 or midnight. Any other is told from the data'),
    floatRelativeTolerance: tolerance(1).describe('null follows the profile'),
    floatAbsoluteTolerance: tolerance(Infinity),
    nullEqualsEmptyString: z
      .boolean()
      .nullable()
      .default(null)
      .describe("null: only where a database stores '' as NULL"),
    skipLobColumns: z.boolean().default(false),
    skipByteArrayColumns: z.boolean().default(false),

    nullKeyMode: z.enum(['REJECT', 'NULLS_FIRST', 'NULLS_LAST']).default('REJECT'),
    validateKeyUniqueness: z.boolean().default(false),

    applyEntityFilter: z.boolean().default(true),
    applyFieldFunctions: z.boolean().default(true),
    unpredictableColumns: z.enum(['SKIP', 'COMPARE_RAW', 'REFUSE']).default('SKIP'),

    reverifyDifferences: z.boolean().default(true),
    settleSeconds: wholeNumber(0, 3600).default(0).describe('How long to keep re-reading differences'),

    reconcileInserts: z.boolean().default(true),
    reconcileDeletes: z.boolean().default(true),
    reconcileUpdates: z.boolean().default(true),
  })
  .meta({ id: 'RunOptions' });

export type RunOptions = z.infer<typeof optionsSchema>;

export const defaultOptions: RunOptions = optionsSchema.parse({});

export const MAX_SQL_LENGTH = 10_000;

const sqlText = z.string().max(MAX_SQL_LENGTH, `must be at most ${MAX_SQL_LENGTH} characters`).nullish();

export const queryOptionsSchema = z.strictObject({
  whereConditionSource: sqlText,
  whereConditionTarget: sqlText,
  orderBySource: sqlText.describe('Comma-separated SQL expressions, one per key column'),
  orderByTarget: sqlText,
});

export type QueryOptions = z.infer<typeof queryOptionsSchema>;
