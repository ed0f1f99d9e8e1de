/**
 * A backup is gzipped JSON Lines: a header, then for each table a line `["name"]` and a line for each of its rows.
 * Rows are written and read by the store itself, so no value passes through JavaScript.
 */
import { z } from 'zod';

export const FORMAT = 1;

export const headerSchema = z.looseObject({
  rowproofBackup: z.number(),
  version: z.string(),
  createdAt: z.string(),
  /** The rows fit the tables as these leave them. */
  migrations: z.array(z.string()),
  secret: z.string().optional(),
});

export type Header = z.infer<typeof headerSchema>;

/** Lists the tables in the store's schema, apart from the history of migrations. */
export const TABLES = `
  SELECT relname AS name, EXISTS (SELECT FROM pg_attribute WHERE attrelid = c.oid AND atttypid = 'bytea'::regtype) AS bulky
  FROM pg_class c WHERE relkind = 'r' AND relnamespace = to_regnamespace(quote_ident(current_schema()))
    AND relname <> '_prisma_migrations' ORDER BY relname`;
