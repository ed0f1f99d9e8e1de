/** A small store with something of every kind in it, and what its site answered. */
import { mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import Sqlite from 'better-sqlite3';
import { startReceiver } from './receivers';
import { type Api, runCli, startSite, until } from './site';

export const STORES = join(import.meta.dirname, '../fixtures/stores');
export const SEALED_PASSWORD = 'a-stored-password';

const TABLE = 'CREATE TABLE items (id INTEGER PRIMARY KEY, name TEXT, price DECIMAL(9,2), logo BLOB)';
const ROWS = {
  source:
    "(1, 'Åsa \\ \u2028 🌳', 1.5, x'00ff'), (2, 'two', 2, NULL), (9007199254740993, 'big', 3, NULL), (5, 'five', 5, NULL)",
  target: "(1, 'Asa', 15, x'01'), (2, 'two', 2, NULL), (4, 'extra', NULL, x'0a0d'), (5, 'FIVE', 5, NULL)",
};

/** The target's rows as they were before anything was fixed. */
export function originalRows() {
  return rowsOf(new Sqlite(':memory:').exec(`${TABLE}; INSERT INTO items VALUES ${ROWS.target}`));
}

export function rowsOf(database: Sqlite.Database) {
  const rows = database.prepare('SELECT * FROM items ORDER BY id').safeIntegers().raw().all();
  database.close();
  return rows;
}

/** They describe the program or the machine, or read a database that is not there. */
const NOT_STORED =
  /health|ready|openapi|api\/metrics|system|engines|event-types|export|mail$|preview|connections\/.*\/tables|discover|overview\/entities/;

/** The answer of every GET route, with each id that the list above it gives. */
export async function readEverything(api: Api) {
  const { paths } = await api.ok('GET', '/api/openapi.json');
  const answers = new Map();
  async function read(path: string) {
    if (!answers.has(path)) {
      const { status, body } = await api.send('GET', path);
      answers.set(path, status === 200 ? body : undefined);
    }
    return answers.get(path);
  }
  async function visit(template: string) {
    const [, list, rest] = /^(.*?)\/\{\w+\}(.*)$/.exec(template) ?? [];
    if (list === undefined) return read(template);
    const listed = await read(list);
    for (const { id, jobId, position } of listed?.items ??
      (await read(list.replace(/\/tables$/, '')))?.tables ??
      [])
      await visit(`${list}/${position ?? id ?? jobId}${rest}`);
  }
  for (const [template, methods] of Object.entries(paths))
    if ('get' in (methods as object) && !NOT_STORED.test(template)) await visit(template);
  for (const { id } of (await read('/api/apps')).items)
    for (const dataset of (await read(`/api/apps/${id}/datasets`)).items)
      for (const part of ['rules', 'rows?count=wait']) await read(`/api/datasets/${dataset.id}/${part}`);
  return Object.fromEntries([...answers].filter(([, body]) => body !== undefined));
}

async function fill(api: Api, receiver) {
  const post = (path: string, body?: object) => api.ok('POST', path, body);
  await api.addUser('VIEWER', 'viewer@example.com');
  const hook = await post('/api/webhooks', {
    url: receiver.url('/hook'),
    eventTypes: ['gluesync.validation.reconciled'],
  });
  await post('/api/connections', {
    name: 'Sealed',
    url: `postgresql://reader:${SEALED_PASSWORD}@127.0.0.1:1/shop`,
  });
  const pipeline = await api.addPipeline({ url: 'sqlite:source.db' }, { url: 'sqlite:target.db' });
  const { id: pipelineId, targetConnectionId: connectionId } = pipeline;
  await api.ok('PUT', `/api/connections/${connectionId}/policy`, {
    maskedColumns: [{ table: 'items', column: 'price', roles: ['VIEWER'] }],
  });
  await post(`/api/connections/${connectionId}/queries`, { name: 'All', sql: 'SELECT * FROM items' });
  const entity = await api.addEntity(pipeline);

  await post(`/api/pipelines/${pipelineId}/acceptances`, {
    kind: 'VIEW_MISSING',
    object: 'sales',
    reason: 'Rebuilt',
  });
  const signoff = `/api/suites/${(await post(`/api/pipelines/${pipelineId}/suites`, { signoff: true })).id}`;
  await until('the sign-off', async () => (await api.ok('GET', signoff)).verdict);

  const yaml = JSON.stringify({
    validationConfiguration: { rowValidation: true },
    tables: [{ fullyQualifiedName: 'items' }],
  });
  const saved = await post('/api/saved-workflows', { name: 'Cutover', pipelineId, yaml });
  const workflow = await post(`/api/saved-workflows/${saved.id}/run`);
  await until('the workflow', async () => (await api.ok('GET', `/api/workflows/${workflow.id}`)).endedAt);
  const action = { task_type: 'entity_validate', pipeline_id: pipelineId, entity_ids: [entity.entityId] };
  const job = await post('/api/jobs', {
    name: 'Yearly',
    cron_expression: '0 3 1 1 *',
    enabled: false,
    ...action,
  });
  await post(`/api/jobs/${job.id}/run`);
  await until('the firing', async () => (await api.ok('GET', `/api/jobs/${job.id}`)).last_run);
  await post('/api/triggers', { name: 'After load', events: [action] });

  const app = `/api/apps/${(await post('/api/apps', { name: 'Quality', connectionId })).id}`;
  const dataset = await post(`${app}/datasets`, { technicalId: 'items', table: 'items' });
  await post(`/api/datasets/${dataset.id}/rules`, { checkType: 'required', column: 'price' });
  await post(`${app}/pages`, {
    title: 'Items',
    widgets: [{ type: 'table', title: 'Items', source: 'items' }],
  });
  await post(`${app}/runs`);
  await post(`${app}/versions`);

  const file = await api.ok(
    'POST',
    '/api/upload-files?filename=prices.csv',
    'id;price\n007;1,50\n008;2,25\n',
  );
  const upload = await post('/api/uploads', { name: 'prices', fileId: file.id });
  await api.ok('PATCH', `/api/uploads/${upload.id}/rows/1`, { values: { id: '009' }, was: { id: '007' } });
  const sheet = `/api/apps/${(await post('/api/apps', { name: 'Prices', connectionId: 'uploads' })).id}`;
  await post(`${sheet}/datasets`, { technicalId: 'prices', table: 'prices' });
  await api.ok('PATCH', '/api/settings/retention', { runDays: 36_500 });

  // One reconciliation narrows a difference, a second fixes two more, and one difference is left.
  const run = await api.validate(entity);
  await api.reconcile(run, { reconcileAll: true, differenceTypes: ['ROW_MISMATCH'], columns: ['price'] });
  await api.reconcile(run, {
    reconcileAll: true,
    differenceTypes: ['MISSING_IN_SOURCE', 'MISSING_IN_TARGET'],
  });
  const deliveries = `/api/webhooks/${hook.id}/deliveries`;
  await until('the deliveries', async () =>
    (await api.ok('GET', deliveries)).items.every(({ status }) => status !== 'PENDING'),
  );
  await api.ok('PATCH', `/api/webhooks/${hook.id}`, { enabled: false });
}

/** Writes `<name>.backup` and `<name>.answers.gz`, which also holds the two databases. */
export async function makeStoreFixture(name: string) {
  const folder = mkdtempSync(join(tmpdir(), 'rowproof-fixture-'));
  for (const [side, rows] of Object.entries(ROWS))
    new Sqlite(join(folder, `${side}.db`)).exec(`${TABLE}; INSERT INTO items VALUES ${rows}`).close();
  const receiver = await startReceiver();
  const site = await startSite({
    env: { ROWPROOF_FILES_DIR: folder, ROWPROOF_WEBHOOK_ALLOW: receiver.host },
  });
  try {
    await fill(site.admin, receiver);
    const answers = await readEverything(site.admin);
    const files = Object.keys(ROWS).map((side) => [
      `${side}.db`,
      readFileSync(join(folder, `${side}.db`), 'base64'),
    ]);
    const { code, stderr } = await runCli([
      'backup',
      join(STORES, `${name}.backup`),
      '--with-secret',
      '--data-dir',
      site.dataDirectory,
    ]);
    if (code !== 0) throw new Error(stderr);
    writeFileSync(join(STORES, `${name}.answers.gz`), gzipSync(JSON.stringify({ answers, files })));
  } finally {
    receiver.stop();
    await site.stop();
  }
}

export function readStoreFixture(name: string): {
  answers: Record<string, object>;
  files: [string, string][];
} {
  return JSON.parse(gunzipSync(readFileSync(join(STORES, `${name}.answers.gz`))).toString());
}

/**
 * The backup of `0011_system`, as if its reconciliations were older than the store: their images are lists of
 * writes, and the differences that they fixed are kept in their batches, not in the run.
 */
export function withEarlyBatches(folder: string) {
  const text = gunzipSync(readFileSync(join(STORES, '0011_system.backup'))).toString();
  const [header, ...lines] = text
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line));
  const tables = {};
  let rows = [];
  for (const line of lines) {
    if (Array.isArray(line)) rows = tables[line[0]] = [];
    else rows.push(line);
  }
  const {
    WriteBatch: batches,
    FixedSet: sets,
    Difference: differences,
  } = tables as Record<string, typeof rows>;
  for (const { batchId, ids } of sets.splice(0)) {
    const batch = batches.find(({ id }) => id === batchId);
    const fixed = ids.flatMap((id) =>
      differences.splice(
        differences.findIndex((one) => one.id === id),
        1,
      ),
    );
    batch.differences = JSON.stringify([...JSON.parse(batch.differences ?? '[]'), ...fixed]);
  }
  for (const batch of batches) {
    const { columns, types, writes } = JSON.parse(
      gunzipSync(Buffer.from(batch.images.slice(2), 'hex')).toString(),
    );
    const rowOf = (cells) =>
      cells &&
      cells.map((value, at) => (value === null ? { type: 'NullValue' } : { type: types[at], value }));
    const listed = writes.map(([kind, before, after, remaining], at) => ({
      id: batch.ids[at],
      kind,
      before: rowOf(before),
      after: rowOf(after),
      remaining: remaining ?? undefined,
    }));
    batch.images = `\\x${gzipSync(JSON.stringify({ columns, writes: listed })).toString('hex')}`;
  }
  const all = [header, ...Object.entries<object[]>(tables).flatMap(([name, own]) => [[name], ...own])];
  const file = join(folder, 'early.backup');
  writeFileSync(file, gzipSync(all.map((line) => `${JSON.stringify(line)}\n`).join('')));
  return file;
}
