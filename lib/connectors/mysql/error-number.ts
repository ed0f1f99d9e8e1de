import { unlessRefused } from '../shared/reach';
import type { MysqlLink } from './link';

/** The server's number for the error that a statement meets; undefined when it meets none. */
export async function errorNumberOf(link: MysqlLink, sql: string): Promise<number | undefined> {
  if (await unlessRefused(link.query(sql))) return undefined;
  const [errors] = await link.query('SHOW ERRORS');
  return (errors as { Code: number }[])[0]?.Code;
}
