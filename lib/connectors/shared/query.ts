import type { QueryResult } from '../../core/apps/views';
import { at } from '../../core/at';
import { NULL_CELL } from '../../core/values/batch';
import type { QueryLimits } from '../connector';
import { type Heading, type Link, resultOf } from './link';

/** Read as one column, the cells arrive in a single run, to be divided once the headings are known. */
const ANY_CELL = resultOf({ kind: 'dynamic' });

function print(bytes: Buffer, start: number, end: number, { form }: Heading): string {
  if (form === 'bytes') return `\\x${bytes.toString('hex', start, end)}`;
  const text = bytes.toString('utf8', start, end);
  return form === 'letter' ? String(text === 't') : text;
}

/** Runs a query on a server, and stops it there as soon as a limit is passed. */
export async function queryServer(link: Link, sql: string, limits: QueryLimits): Promise<QueryResult> {
  const headings: Heading[] = [];
  const rows: QueryResult['rows'] = [];
  const result = (truncated: boolean): QueryResult => ({
    columns: headings.map(({ name }) => name),
    rows,
    truncated,
  });
  let row: (string | null)[] = [];
  let size = 0;
  for await (const { bytes, offsets } of link.rows(sql, [ANY_CELL], headings)) {
    for (let slot = 0; slot < offsets.length; slot += 2) {
      const [start = NULL_CELL, end = NULL_CELL] = [offsets[slot], offsets[slot + 1]];
      size += end - start + 1;
      if (rows.length === limits.rows || size > limits.bytes) return result(true);
      row.push(start === NULL_CELL ? null : print(bytes, start, end, at(headings, row.length)));
      if (row.length < headings.length) continue;
      rows.push(row);
      row = [];
    }
  }
  return result(false);
}
