import { z } from 'zod';

export const noticeCodes = [
  'LOSSY_COMPARISON',
  'TOLERATED_VALUES',
  'COLUMN_SKIPPED',
  'READER_WARNING',
  'COMPARED_AS_TEXT',
  'CONVERTED_COMPARISON',
  'MIXED_TYPES',
  'TARGET_ONLY_COLUMN',
  'FUNCTION_NOT_REPLAYED',
  'ROWS_FILTERED',
  'DIFFERENCES_NOT_KEPT',
  'REVERIFY_INCOMPLETE',
  'STILL_CHANGING',
  'UNIQUE_INDEX_KEY',
  'KEYLESS_COMPARISON',
  'DIGEST_NOT_USED',
  'SEQUENCE_BEHIND',
  'CASCADE_NOT_UNDONE',
  'REPLICA_TARGET',
  'NOT_RESTORED',
  'FIX_UNDONE',
  'TABLE_WRITTEN',
] as const;

export const noticeSchema = z
  .object({ code: z.enum(noticeCodes), column: z.string().optional(), detail: z.string() })
  .meta({ id: 'Notice' });

/** How something was compared, or why it was not. Never a difference. */
export type Notice = z.infer<typeof noticeSchema>;
