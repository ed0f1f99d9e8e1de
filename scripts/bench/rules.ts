import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import type { DatasetRows } from '../../lib/core/apps/views';
import { at } from '../../lib/core/at';
import type { RuleFields } from '../../lib/core/rules/rule';
import type { Both } from '../../lib/core/side';
import { formatCount } from '../../lib/core/wording';
import { load } from './load';
import { median } from './measure';
import { casesOf } from './tables';
import { type Call, withSite } from './with-site';

const MOST_ROWS = 1_000_000;
const PAGES_PER_REPEAT = 3;
const POLL_MILLISECONDS = 2000;
const MOST_POLLS = 60;

/** No index serves the unique rule, so every page has to look through the whole table. Only the last rule finds anything. */
const RULES: RuleFields[] = [
  { checkType: 'required', column: 'email' },
  { checkType: 'unique', column: 'created' },
  { checkType: 'exists_in', column: 'id', reference: { dataset: 'orders', column: 'id' } },
  { checkType: 'matches_pattern', column: 'email', parameter: '%@%.%' },
  { checkType: 'not_contains', column: 'note', parameter: 'TODO' },
  { checkType: 'greater_or_equal', column: 'amount', parameter: '0' },
  { checkType: 'less_than', column: 'customer', parameter: '100000' },
  { checkType: 'greater_than', column: 'created', parameter: '2020-01-01' },
  {
    checkType: 'condition_tree',
    tree: {
      group: 'OR',
      children: [
        { checkType: 'starts_with', column: 'email', parameter: 'customer' },
        { group: 'NOT', children: [{ checkType: 'ends_with', column: 'status', parameter: 'D' }] },
      ],
    },
  },
  { checkType: 'not_equals', column: 'id', parameter: '7' },
];

async function timed<T>(work: Promise<unknown>): Promise<[milliseconds: number, answer: T]> {
  const start = performance.now();
  const answer = (await work) as T;
  return [performance.now() - start, answer];
}

async function measure(
  call: Call,
  url: string,
  table: string,
  rows: number,
  repeats: number,
): Promise<string> {
  const { id: connectionId, engineLabel } = await call('/api/connections', { name: 'Bench', url });
  const { id: appId } = await call('/api/apps', { name: 'Bench', connectionId });
  const { id } = await call(`/api/apps/${appId}/datasets`, { technicalId: 'orders', table });
  const path = `/api/datasets/${id}`;

  /** The median time of a page; by default, of the first that the Data tab asks for. */
  async function page(marked: string, query = 'count=skip'): Promise<number> {
    const times: number[] = [];
    for (let round = 0; round < repeats * PAGES_PER_REPEAT; round++) {
      const [time, { items }] = await timed<DatasetRows>(call(`${path}/rows?${query}`));
      const found = items.flatMap(({ rowId, findings }) => (findings.length > 0 ? [rowId] : []));
      if (items.length !== 100 || found.join() !== marked) throw new Error('The page is wrongly marked');
      times.push(time);
    }
    return Math.round(median(times));
  }

  /** The answer to a plain request, once the count in the background has ended. */
  async function counted(): Promise<DatasetRows> {
    for (let round = 0; round < MOST_POLLS; round++) {
      await setTimeout(POLL_MILLISECONDS);
      const [, answer] = await timed<DatasetRows>(call(`${path}/rows`));
      if (answer.failingRows !== null) return answer;
    }
    throw new Error('The count never ended');
  }

  const bare = await page('');
  for (const rule of RULES) await call(`${path}/rules`, rule);
  const deep = (offset: number): Promise<number> => page('', `count=skip&offset=${offset}`);
  const [first, middle, last] = [await page('7'), await deep(Math.floor(rows / 2)), await deep(rows - 100)];
  const [[counting, count], during] = await Promise.all([timed<DatasetRows>(counted()), page('7', '')]);
  if (count.total !== rows || count.failingRows !== 1 || count.checks.skipped > 0)
    throw new Error('The count is wrong');
  return `${engineLabel}, ${formatCount(rows)} rows and ten rules: a marked page takes ${first} ms (limit 500), ${(first / bare).toFixed(1)}× one with no rules; the middle page ${middle} ms and the last ${last} ms; ${during} ms with its total while the failing rows are being counted, which ends within ${Math.ceil(counting / 1000)} s.`;
}

export async function benchRules(urls: Both<string>, size: number, repeats: number): Promise<string[]> {
  const item = at(casesOf(Math.min(size, MOST_ROWS)), 0);
  await load(urls, item);
  const folder = mkdtempSync(join(tmpdir(), 'rowproof-bench-'));
  try {
    return await withSite(folder, '', async (call) => [
      await measure(call, urls.source, item.sourceTable, item.rows, repeats),
      await measure(call, urls.target, item.targetTable, item.rows, repeats),
    ]);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
