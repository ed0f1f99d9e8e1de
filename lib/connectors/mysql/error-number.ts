import { unlessRefused } from '../shared/reach';
import type { MysqlLink } from './link';

/** The server's number for the error that a statement meets; undefined when it meets none. */
export async function errorNumberOf(link: MysqlLink, sql: string): Promise<number | undefined> {
  if (await unlessRefused(link.query(sql))) return undefined;
  return (await link.all<{ Code: number }>('SHOW ERRORS'))[0]?.Code;
}
