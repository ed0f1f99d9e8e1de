/** What the two servers showed of themselves around a sign-off. */
import { z } from 'zod';

const markSchema = z.object({
  identity: z.string().nullable(),
  logPosition: z.string().nullable(),
  /** What a write moves. Only the connector that read them knows what they mean. */
  gauges: z.record(z.string(), z.string()),
});
export type Mark = z.infer<typeof markSchema>;

/** Taken before the rows are read. A server that would not say has no mark. */
export const serverMarkSchema = z.object({
  product: z.string(),
  address: z.string(),
  schemas: z.array(z.string()),
  mark: markSchema.nullable(),
});
export type ServerMark = z.infer<typeof serverMarkSchema>;

export const serverRecordSchema = z.object({
  product: z.string(),
  /** A URL with no password. */
  address: z.string(),
  identity: z.string().nullable(),
  logPositionBefore: z.string().nullable(),
  logPositionAfter: z.string().nullable(),
  /** Null where the server cannot tell. */
  writtenDuringRun: z.boolean().nullable(),
});
export type ServerRecord = z.infer<typeof serverRecordSchema>;
