import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import pg from 'pg';
import { at } from '../../lib/core/at';
import type { Both } from '../../lib/core/side';
import { publishedAddress } from '../../lib/store/embedded/address';
import { createTables, type Seeded, seedHistory, SIZES } from './history-store';
import { median } from './measure';
import { type Call, signIn, withSite } from './with-site';

const LIMIT_MS = 300;
const RUNS = '/data-comparison/runs';
const GRID_PAGE = 200;

/** A label, a path, and for a list the total that it must give. */
type Probe = [label: string, path: string, total?: number];

function historyProbes({ pipelineId, runs: { few } }: Seeded): Probe[] {
  return [
    ['Home page', '/'],
    ['Overview', '/api/overview'],
    ['Pipeline page', `/pipelines/${pipelineId}`],
    ['Validator page, 5,000 runs', `/data-comparison?pipelineId=${pipelineId}&entityId=${few.entityId}`],
    ['All runs, first', `${RUNS}?limit=50`, 10_000],
    ['All runs, last', `${RUNS}?limit=50&offset=9950`, 10_000],
    ["An entity's runs, deep", `${RUNS}?entityId=${few.entityId}&limit=50&offset=4900`],
    ['Grid of 40', `${RUNS}/${few.jobId}/differences`, SIZES.few.differences],
  ];
}

/** With `fixed`, the quarter of the differences that were missing rows has been reconciled. */
function gridProbes(name: string, jobId: string, found: number, fixed = false): Probe[] {
  const total = fixed ? found * 0.75 : found;
  const lastPage = (filter: string, matching: number): [string, number] => [
    `${RUNS}/${jobId}/differences?${filter}limit=${GRID_PAGE}&offset=${matching - GRID_PAGE}`,
    matching,
  ];
  const probes: Probe[] = [
    ['run page', `/runs/${jobId}`],
    ['causes', `${RUNS}/${jobId}/causes`],
    ['breakdown', `${RUNS}/${jobId}/breakdown`],
    ['first', `${RUNS}/${jobId}/differences?limit=${GRID_PAGE}`, total],
    ['last', ...lastPage('', total)],
    ['last by type', ...lastPage('type=ROW_MISMATCH&', found * 0.75)],
    ['last by column', ...lastPage('column=name&', found / 4)],
    ['last by cause', ...lastPage('cause=SCALED&', found / 2)],
  ];
  return probes.map(([label, ...rest]) => [`${name}: ${label}`, ...rest]);
}

async function timeAll(
  probes: Probe[],
  address: string,
  cookie: string,
  repeats: number,
): Promise<[string, number][]> {
  const timed: [string, number][] = [];
  for (const [label, path, total] of probes) {
    const times: number[] = [];
    // The first round loads the page's code, and is not counted.
    for (let round = 0; round <= repeats; round++) {
      const start = performance.now();
      const response = await fetch(address + path, { headers: { cookie } });
      const text = await response.text();
      times.push(performance.now() - start);
      const wrong = total !== undefined && (JSON.parse(text) as { total: number }).total !== total;
      if (!response.ok || response.url.includes('/login') || wrong)
        throw new Error(`Wrong answer for ${label}: ${text.slice(-300)}`);
    }
    timed.push([label, Math.round(median(times.slice(1)))]);
  }
  return timed;
}

async function withClient<T>(url: string | undefined, work: (client: pg.Client) => Promise<T>): Promise<T> {
  const client = new pg.Client(url);
  await client.connect();
  return work(client).finally(() => client.end());
}

function fill(call: Call, storeUrl: string | undefined, url: string): Promise<Seeded> {
  return withClient(storeUrl, async (store) => {
    const seeded = await seedHistory(call, store, url);
    // Either kind of store does this by itself within minutes.
    await store.query('VACUUM (ANALYZE)');
    const { rows } = await store.query<{ count: number }>('SELECT count(*)::int FROM "Difference"');
    if (at(rows, 0).count < 1_000_000) throw new Error('The store holds too few differences');
    return seeded;
  });
}

async function timeStore(url: string, storeUrl: string, repeats: number): Promise<[string, number][]> {
  const folder = mkdtempSync(join(tmpdir(), 'rowproof-bench-'));
  await withClient(url, createTables);
  return withSite(folder, storeUrl, async (call, { address, password }) => {
    const seeded = await fill(call, storeUrl || publishedAddress(folder), url);
    const { usual, most } = seeded.runs;
    const cookie = await signIn(address, password);
    const time = (probes: Probe[]): Promise<[string, number][]> => timeAll(probes, address, cookie, repeats);
    const whole = await time([
      ...historyProbes(seeded),
      ...gridProbes('10,000', usual.jobId, SIZES.usual.differences),
      ...gridProbes('50,000', most.jobId, SIZES.most.differences),
    ]);
    await call(`${RUNS}/${most.jobId}/reconciliation`, {
      reconcileAll: true,
      differenceTypes: ['MISSING_IN_TARGET'],
    });
    return [
      ...whole,
      ...(await time(gridProbes('50,000, part fixed', most.jobId, SIZES.most.differences, true))),
    ];
  }).finally(() => rmSync(folder, { recursive: true, force: true }));
}

/** History and grid pages over 10,000 runs and a million differences, on both kinds of store. */
export async function benchHistory({ target }: Both<string>, _: number, repeats: number): Promise<string[]> {
  const storeUrl = String(Object.assign(new URL(target), { pathname: '/rowproof_bench_history' }));
  const administer = (sql: string): Promise<unknown> => withClient(target, (client) => client.query(sql));
  const drop = (): Promise<unknown> =>
    administer('DROP DATABASE IF EXISTS rowproof_bench_history WITH (FORCE)');
  await drop();
  await administer('CREATE DATABASE rowproof_bench_history');
  const served = await timeStore(target, storeUrl, repeats).finally(drop);
  const embedded = await timeStore(target, '', repeats);
  return [
    `With 10,000 runs and 1M differences, in ms on a PostgreSQL store and on the embedded one (limit ${LIMIT_MS}):`,
    ...served.map(
      ([label, time], index) =>
        `  ${label.padEnd(36)}${String(time).padStart(6)}${String(at(embedded, index)[1]).padStart(6)}`,
    ),
  ];
}
