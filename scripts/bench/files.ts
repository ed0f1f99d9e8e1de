import { mkdtempSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { at } from '../../lib/core/at';
import type { Both } from '../../lib/core/side';
import { formatCount } from '../../lib/core/wording';
import { ask, clients, load } from './load';
import { timeRowproof } from './measure';
import { casesOf } from './tables';

/** Of the default size, this many make a file of over 2 GB. */
const TIMES_THE_ROWS = 9;
/** A prime that divides no row count, so that stepping by it visits every row once, out of order. */
const STRIDE = 1_000_000_007;

/** One round: what matters here is the memory, which varies little. */
export async function benchFiles(urls: Both<string>, size: number): Promise<string[]> {
  const item = at(casesOf(size * TIMES_THE_ROWS), 1);
  const folder = mkdtempSync(join(tmpdir(), 'rowproof-bench-'));
  const path = join(folder, 'export.csv');
  const values = item.columns.map(({ name, postgresql: [type, value] }) => `(${value})::${type} AS ${name}`);
  const numbers = `SELECT generate_series(1::bigint, ${item.rows}) * ${STRIDE} % ${item.rows} + 1 AS n`;
  try {
    await Promise.all([
      load(urls, item, 'target'),
      ask(
        clients(urls).target(
          `\\copy (SELECT ${values.join(', ')} FROM (${numbers}) g) TO '${path}' CSV HEADER`,
        ),
      ),
    ]);
    const { seconds, megabytes } = await timeRowproof({ source: path, target: urls.target }, item);
    const gigabytes = (statSync(path).size / 1e9).toFixed(2);
    return [
      `An unsorted CSV of ${gigabytes} GB and ${formatCount(item.rows)} rows against PostgreSQL, with 0.01% differing: ${seconds.toFixed(0)} s and ${megabytes.toFixed(0)} MB of memory (limit 500).`,
    ];
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
