/** Whether the server replicates from another. Only an account with a monitoring privilege may ask outright. */
import { unlessRefused } from '../shared/reach';
import { errorNumberOf } from './error-number';
import type { MysqlLink } from './link';

const SEVERAL_CHANNELS = 3079;
/** A wait on the default channel answers only to the name of its source's log. The server's own is the best guess. */
const LOG_NAMES = [
  "SUBSTRING_INDEX(@@log_bin_basename, '/', -1)",
  "'binlog'",
  "'mysql-bin'",
  "'mysql-bin-changelog'",
];

const rowsOf = async <T>(link: MysqlLink, sql: string): Promise<T[]> => (await link.query(sql))[0] as T[];

/** Any account may read the counts of statements since the server started, and MariaDB's count of running channels. */
async function statusTells(link: MysqlLink): Promise<boolean> {
  const status = await rowsOf<{ Variable_name: string; Value: string }>(
    link,
    "SHOW GLOBAL STATUS WHERE Variable_name REGEXP '^(Com_.*(replica|slave|master|reset)|Slaves_running)'",
  );
  const count = (name: RegExp): number =>
    status.reduce((sum, row) => sum + (name.test(row.Variable_name) ? Number(row.Value) : 0), 0);
  const changes = count(/^Com_change_(?:master|replication_source)$/);
  const starts = count(/^Com_(?:(?:replica|slave)_start|start_(?:slave|all_slaves))$/);
  const stops = count(/^Com_(?:(?:replica|slave)_stop|stop_(?:slave|all_slaves))$/);
  // Only a RESET takes a channel away, and only one that has been stopped.
  const isLeft = count(/^Com_reset$/) === 0 ? changes + starts + stops > 0 : starts > stops;
  return isLeft || count(/^Slaves_running$/) > 0;
}

/** Any account may wait for a position, which is NULL unless a channel is applying that log. */
async function waitTells(link: MysqlLink): Promise<boolean> {
  const waits = LOG_NAMES.map((name) => `SOURCE_POS_WAIT(CONCAT(${name}, '.000001'), 4, 0.01)`);
  const sql = `SELECT COALESCE(${waits.join(', ')}) AS reached`;
  const answer = await unlessRefused(rowsOf<{ reached: number | null }>(link, sql));
  return answer ? answer[0]?.reached !== null : (await errorNumberOf(link, sql)) === SEVERAL_CHANNELS;
}

export async function feedOf(link: MysqlLink): Promise<string | undefined> {
  const { list, waitsBriefly } = link.flavour.channels;
  const listed = await unlessRefused(rowsOf(link, list));
  const isFed = listed
    ? listed.length > 0
    : (await statusTells(link)) || (waitsBriefly && (await waitTells(link)));
  return isFed ? 'a replica channel of its server' : undefined;
}
