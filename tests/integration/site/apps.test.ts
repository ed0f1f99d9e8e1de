import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { createDatabase, dropDatabases, series, type TestDatabase } from '../../support/databases';
import { addJob, runJob } from '../../support/scheduler';
import { borrowSite } from '../../support/shared-site';
import { type Api, until } from '../../support/site';

let site, admin: Api, manager: Api, viewer: Api;

beforeAll(async () => {
  site = await borrowSite();
  admin = site.admin;
  [manager, viewer] = [await admin.addUser('MANAGER'), await admin.addUser('VIEWER')];
});
afterAll(() => site.stop().then(dropDatabases));

const SHOP = [
  'CREATE TABLE customers (id INT PRIMARY KEY, code TEXT)',
  "INSERT INTO customers VALUES (1, 'A'), (2, 'B')",
  'CREATE TABLE orders (id INT PRIMARY KEY, customer TEXT, email TEXT, qty TEXT, due TIME, placed TIMESTAMP, paid BOOLEAN)',
  `INSERT INTO orders (id, customer, email, qty) VALUES
    (1, 'A', 'x@secret.test', '5'), (2, 'a', '  ', 'abc'), (3, NULL, 'y@secret.test', '-1'), (4, 'B', 'x@secret.test', '')`,
];
const EMAIL_REQUIRED = { checkType: 'required', column: 'email' };
const POSITIVE = { checkType: 'greater_than', column: 'qty', parameter: '0' };
const KNOWN = {
  checkType: 'exists_in',
  column: 'customer',
  reference: { dataset: 'customers', column: 'code' },
};

async function addApp(connectionId: string, table: string, rules: object[] = []) {
  const { id } = await admin.ok('POST', '/api/apps', { name: 'Shop', connectionId });
  const path = `/api/apps/${id}`;
  const addDataset = async (name: string, technicalId = name) =>
    `/api/datasets/${(await admin.ok('POST', `${path}/datasets`, { technicalId, table: name })).id}`;
  const dataset = await addDataset(table);
  const addRule = (rule: object) => admin.ok('POST', `${dataset}/rules`, rule);
  const saved = [];
  for (const rule of rules) saved.push(await addRule(rule));
  return {
    ...{ id, path, connectionId, dataset, saved, addDataset, addRule },
    rows: (query = '', as = admin) => as.ok('GET', `${dataset}/rows?${query}`),
    query: async (sql: string) => (await admin.ok('POST', `${path}/query`, { sql })).rows,
  };
}

async function shop(rules: object[] = [], statements = SHOP) {
  const database = await createDatabase('postgresql', statements);
  const { id } = await admin.ok('POST', '/api/connections', { name: 'Shop', url: database.url });
  return { database, ...(await addApp(id, 'orders', rules)) };
}

/** Each failing row with the checks that it fails. */
const marks = ({ items }) =>
  items
    .filter(({ findings }) => findings.length)
    .map(({ rowId, findings }) => `${rowId}: ${findings.map((own) => own.checkType)}`);

describe('rules', () => {
  let app: Awaited<ReturnType<typeof shop>>;
  beforeAll(async () => {
    app = await shop();
    await app.addDataset('customers');
  });

  async function failing(rule: object) {
    const { id } = await app.addRule(rule);
    const { items } = await app.rows(`ruleId=${id}`);
    await admin.ok('DELETE', `/api/rules/${id}`);
    return items.map(({ rowId }) => rowId).join();
  }
  const tree = (group: string, ...children: object[]) => ({
    checkType: 'condition_tree',
    tree: { group, children },
  });
  const startsWithX = { checkType: 'matches_pattern', column: 'email', parameter: 'x%' };

  test.each([
    ['only Required fails a cell of spaces', EMAIL_REQUIRED, '2'],
    ['a blank passes a pattern', startsWithX, '3'],
    ['a pattern without % is an exact match', { ...startsWithX, parameter: 'x@secret.tes_' }, '1,3,4'],
    ['what cannot be compared fails', POSITIVE, '2,3'],
    ['unique marks every row of a repeated value', { checkType: 'unique', column: 'email' }, '1,4'],
    ['unique over several columns', { checkType: 'unique', columns: ['email', 'customer'] }, ''],
    ['exists in is case-sensitive, and passes a blank', KNOWN, '2'],
    ['NOT fires on a blank', tree('NOT', startsWithX), '1,2,4'],
    [
      'Required beside it stops that',
      tree('NOT', { group: 'AND', children: [EMAIL_REQUIRED, startsWithX] }),
      '1,4',
    ],
    ['NOT inverts a check that failed as uncomparable', tree('NOT', POSITIVE), '1,4'],
    ['OR needs one', tree('OR', EMAIL_REQUIRED, POSITIVE), '2'],
  ])('%s', async (_, rule, rows) => {
    expect(await failing(rule)).toBe(rows);
  });

  test('a preview counts without saving', async () => {
    expect(await manager.ok('POST', `${app.dataset}/rules/preview`, POSITIVE)).toEqual({
      total: 4,
      failingRows: 2,
      skipReason: null,
    });
    expect((await admin.ok('GET', `${app.dataset}/rules`)).total).toBe(0);
  });

  test('values are stored normalised, and a rule that cannot compile is skipped visibly while the rest run', async () => {
    const equals = (column: string, parameter?: unknown) => ({ checkType: 'equals', column, parameter });
    const cases = [
      [equals('due', '12:30'), '12:30:00', null],
      [equals('placed', '2026-01-01T08:00:00'), '2026-01-01 08:00:00', null],
      [equals('PAID', 'YES'), 'true', null],
      [equals('id', 1.5), '1.5', 'operand_type_mismatch'],
      [equals('placed', '2026-02-30'), '2026-02-30', 'operand_type_mismatch'],
      [equals('id'), null, 'missing_operand'],
      [equals('gone', '1'), '1', 'unknown_column'],
      [{ ...KNOWN, reference: { dataset: 'gone', column: 'id' } }, 'gone.id', 'unknown_dataset'],
      [tree('OR', EMAIL_REQUIRED, { group: 'AND', children: [] }), null, 'empty_group'],
      [{ checkType: 'less_than', column: 'paid', parameter: 'yes' }, 'yes', 'unsupported_check'],
      [EMAIL_REQUIRED, null, null],
    ] as const;
    for (const [rule, , skipReason] of cases)
      expect(await app.addRule(rule)).toMatchObject({ skipReason, compilable: !skipReason });
    expect(await app.query('SELECT parameter, skip_reason FROM validation_rules')).toEqual(
      cases.map(([, ...rest]) => rest),
    );
    expect(await app.rows()).toMatchObject({ failingRows: 1, checks: { rules: 11, skipped: 7 } });
  });

  test('bad input is refused by name', async () => {
    const deep = Array(2000)
      .fill(0)
      .reduce((child) => ({ group: 'NOT', children: [child] }), EMAIL_REQUIRED);
    for (const [path, body, status, words] of [
      [`${app.dataset}/rules`, { checkType: 'fancy' }, 400, 'checkType must be one of'],
      [`${app.dataset}/rules`, { ...EMAIL_REQUIRED, level: 'warning' }, 400, '"level"'],
      [`${app.dataset}/rules`, { checkType: 'condition_tree', tree: deep }, 400, 'more than 6 deep'],
      [`${app.path}/datasets`, { technicalId: 'a b', table: 'orders' }, 400, 'technicalId'],
      [`${app.path}/datasets`, { technicalId: 'gone', table: 'gone' }, 400, 'no table "gone"'],
      [`${app.path}/datasets`, { technicalId: 'ORDERS', table: 'orders' }, 409, 'already has a node'],
      [
        `${app.path}/queries`,
        { technicalId: 'validation_errors', sql: 'SELECT 1' },
        409,
        'already has a node',
      ],
      [`${app.path}/queries`, { technicalId: 'wipe', sql: 'DELETE FROM orders' }, 400, 'Only reading'],
      [`${app.path}/pages`, { title: 'P', widgets: [{ type: 'table', source: 'gone' }] }, 400, '"gone"'],
    ] as const) {
      const answer = await admin.send('POST', path, body);
      expect([answer.status, answer.body.error.message]).toEqual([status, expect.stringContaining(words)]);
    }
    expect((await admin.send('DELETE', `/api/connections/${app.connectionId}`)).status).toBe(409);
    expect((await admin.ok('GET', '/api/openapi.json')).paths).toHaveProperty([
      '/api/datasets/{datasetId}/rows',
    ]);
  });
});

test('the generated nodes appear with the first rule, take the next free name, follow the rules, and stay', async () => {
  const app = await shop();
  await app.addDataset('customers', 'validation_errors');
  expect((await admin.ok('GET', app.path)).generated).toBeNull();
  const tree = { group: 'AND', children: [EMAIL_REQUIRED] };
  const { id } = await app.addRule({ checkType: 'condition_tree', tree, message: 'Before' });
  await admin.ok('PATCH', `${app.dataset}/rules/${id}`, { message: 'After' });
  expect((await admin.ok('GET', app.path)).generated).toEqual({
    rules: 'validation_rules',
    errors: 'validation_errors_2',
  });
  expect(await app.query('SELECT code FROM validation_errors ORDER BY 1')).toEqual([['A'], ['B']]);
  expect(await app.query('SELECT * FROM validation_errors_2')).toEqual([
    ['orders', '2', id, null, 'condition_tree', null, 'After'],
  ]);

  await admin.ok('DELETE', `${app.dataset}/rules/${id}`);
  expect(
    await app.query('SELECT rule_id FROM validation_errors_2 UNION ALL SELECT rule_id FROM validation_rules'),
  ).toEqual([]);
  expect(await app.rows()).toMatchObject({ total: 4, failingRows: 0, checks: { rules: 0 } });
});

test('marks follow the rows, the count ignores filters, and checks outlive a change of type or name', async () => {
  const app = await shop([EMAIL_REQUIRED, POSITIVE, KNOWN]);
  const customers = await app.addDataset('customers');
  expect(marks(await app.rows())).toEqual(['2: required,greater_than,exists_in', '3: greater_than']);
  for (const [query, ids] of [
    ['failingOnly=true', ['2', '3']],
    ['search=X%40SEC', ['1', '4']],
    ['search=%25', []],
    ['column=customer&value=a', ['2']],
    ['failingOnly=true&search=abc', ['2']],
    ['sort=id&descending=true', ['4', '3', '2', '1']],
  ] as const) {
    const { items, total, failingRows } = await app.rows(query);
    expect([items.map(({ rowId }) => rowId), total, failingRows], query).toEqual([ids, ids.length, 2]);
  }

  await app.database.run(
    "UPDATE orders SET qty = '7' WHERE id = 3",
    "INSERT INTO orders (id, customer) VALUES (5, 'Z')",
  );
  await admin.ok('PATCH', app.dataset, { columnTypes: { qty: 'date', email: 'attachment' } });
  await admin.ok('PATCH', customers, { technicalId: 'clients' });
  await app.database.run("UPDATE orders SET email = '[]' WHERE id = 1");
  expect(marks(await app.rows())).toEqual(['2: required,greater_than,exists_in', '5: required,exists_in']);

  await app.database.run('DROP TABLE customers');
  const unchecked = await app.rows('failingOnly=true');
  expect(unchecked).toMatchObject({
    total: 5,
    failingRows: null,
    checks: { failure: expect.stringContaining('"customers"') },
  });
  expect([unchecked.items.length, marks(unchecked)]).toEqual([5, []]);
  await expect(app.query('SELECT * FROM validation_errors')).rejects.toThrow('could not be checked');
  expect((await admin.ok('POST', `${app.path}/runs`)).status).toBe('FAILED');
});

test('a dataset can still be changed after a column of its key is dropped', async () => {
  const app = await shop();
  await admin.ok('PATCH', app.dataset, { key: ['customer', 'qty'], columnTypes: { qty: 'integer' } });
  await app.database.run('ALTER TABLE orders DROP COLUMN qty');
  const { key, columnTypes } = await admin.ok('PATCH', app.dataset, { technicalId: 'sales' });
  expect([key, columnTypes]).toEqual([[], {}]);
  expect((await admin.send('PATCH', app.dataset, { key: ['qty'] })).status).toBe(400);
});

test('on a large table every page is marked, the count follows, and a snapshot says what it left out', async () => {
  const app = await shop(
    [EMAIL_REQUIRED, ...Array(19).fill({ checkType: 'required', column: 'id' })],
    [
      'CREATE TABLE orders (id INT PRIMARY KEY, email TEXT)',
      `INSERT INTO orders ${series('postgresql', 99_000, "n, CASE WHEN n % 33000 > 0 THEN 'e' END")}`,
    ],
  );
  expect((await app.rows()).failingRows).toBe(3);
  await app.addRule({ checkType: 'contains', column: 'email', parameter: 'e' });
  const last = await app.rows('offset=98990');
  expect([marks(last), last.total, last.failingRows]).toEqual([['99000: required'], 99_000, null]);
  expect(await until('the count', async () => (await app.rows()).failingRows)).toBe(3);

  const { id } = await admin.ok('POST', `${app.path}/runs`);
  expect(await app.rows(`snapshotId=${id}`)).toMatchObject({
    failingRows: 3,
    kept: { rows: 1000, of: 99_000 },
  });
  expect(await app.rows(`snapshotId=${id}&failingOnly=true`)).toMatchObject({ total: 3, kept: null });
});

describe('history and readers', () => {
  const widgets = [
    { type: 'bar_chart', source: 'validation_errors', groupBy: 'check_type' },
    { type: 'table', source: 'everything' },
  ];
  async function published(policy?: object) {
    const app = await shop([EMAIL_REQUIRED, POSITIVE]);
    if (policy) await admin.ok('PUT', `/api/connections/${app.connectionId}/policy`, policy);
    const query = await admin.ok('POST', `${app.path}/queries`, {
      technicalId: 'everything',
      sql: 'SELECT * FROM orders ORDER BY id',
    });
    const page = await admin.ok('POST', `${app.path}/pages`, { title: 'Quality', widgets });
    expect((await viewer.ok('GET', app.path)).pages).toEqual([]);
    const version = await admin.ok('POST', `${app.path}/versions`);
    const widget = (index: number) => `/api/pages/${page.id}/widgets/${index}`;
    return { ...app, version, widget, result: `${app.path}/versions/${version.id}/queries/${query.id}` };
  }

  test('readers see live rows, but the published snapshot while a draft is open; history is never judged again', async () => {
    const app = await published();
    const run = await admin.ok('POST', `${app.path}/runs`);
    const then = ['2: required,greater_than', '3: greater_than'];
    const chart = async () => (await viewer.ok('GET', app.widget(0))).rows;
    await app.database.run("UPDATE orders SET qty = '1'");
    expect([marks(await app.rows('', viewer)), await chart()]).toEqual([
      ['2: required'],
      [['required', '1']],
    ]);

    await app.addRule({ checkType: 'required', column: 'customer' });
    expect(marks(await app.rows())).toEqual(['2: required', '3: required']);
    expect(marks(await app.rows('', viewer))).toEqual(then);
    expect(await chart()).toEqual([
      ['greater_than', '2'],
      ['required', '1'],
    ]);
    expect((await viewer.ok('GET', `${app.dataset}/rules`)).total).toBe(2);
    expect((await viewer.ok('GET', app.result)).rows[1][3]).toBe('abc');

    await admin.ok('DELETE', app.dataset);
    for (const { id } of [run, app.version]) expect(marks(await app.rows(`snapshotId=${id}`))).toEqual(then);
    expect((await admin.send('DELETE', `${app.path}/versions/${app.version.id}`)).status).toBe(409);
    expect(await admin.ok('DELETE', `${app.path}/draft`)).toMatchObject({
      draftOpen: false,
      datasets: [{ ruleCount: 2 }],
    });
    expect(marks(await app.rows('', viewer))).toEqual(['2: required']);
  });

  test('an Operator and a schedule run the published rules on live rows, and only an author the draft', async () => {
    const app = await published();
    const operator = await admin.addUser('OPERATOR');
    await app.addRule({ checkType: 'equals', column: 'id', parameter: '0' });
    await app.addDataset('customers');
    await app.database.run("UPDATE orders SET qty = '1'");
    const asPublished = { failingRows: 1, datasets: [{ technicalId: 'orders' }] };
    const run = await operator.ok('POST', `${app.path}/runs`);
    expect(run).toMatchObject(asPublished);
    expect(marks(await app.rows(`snapshotId=${run.id}`, operator))).toEqual(['2: required']);
    await runJob(operator, await addJob(admin, { task_type: 'app_run', app_id: app.id }));
    expect((await viewer.ok('GET', `${app.path}/runs`)).items).toMatchObject([asPublished, asPublished]);
    expect((await manager.ok('POST', `${app.path}/runs`)).failingRows).toBe(4);
  });

  test("a deleted node takes its widgets and arrows along, and leaves the others'", async () => {
    const app = await shop([EMAIL_REQUIRED]);
    const inputTables = ['orders', 'validation_errors'];
    await admin.ok('POST', `${app.path}/queries`, {
      technicalId: 'everything',
      sql: 'SELECT 1',
      inputTables,
    });
    const page = { title: 'Quality', widgets: [{ type: 'table', source: 'ORDERS' }, ...widgets] };
    await admin.ok('POST', `${app.path}/pages`, page);
    await admin.ok('DELETE', app.dataset);
    expect(await admin.ok('GET', app.path)).toMatchObject({
      queries: [{ inputTables: ['validation_errors'] }],
      pages: [{ widgets }],
    });
  });

  test('a masked column leaks through no row, finding, filter, query, widget or snapshot', async () => {
    const roles = ['VIEWER', 'MANAGER'];
    const mask = (...columns: string[]) => ({
      maskedColumns: columns.map((column) => ({ table: 'orders', column, roles })),
    });
    const app = await published(mask('email'));
    const run = await admin.ok('POST', `${app.path}/runs`);
    const paths = [
      `${app.dataset}/rows`,
      `${app.dataset}/rows?snapshotId=${run.id}`,
      app.widget(1),
      app.result,
    ];
    for (const draft of [false, true]) {
      if (draft) await admin.ok('POST', `${app.path}/draft`);
      for (const path of paths) {
        expect((await admin.send('GET', path)).text).toContain('secret');
        expect((await viewer.send('GET', path)).text, path).toMatch(/^(?![^]*(?:secret|required))[^]*••••/);
      }
      expect(await app.rows('search=secret', viewer)).toMatchObject({ total: 0, checks: { withheld: 1 } });
      expect(await app.rows(`ruleId=${app.saved[0].id}`, viewer)).toMatchObject({ total: 0 });
      expect((await viewer.ok('GET', app.widget(0))).rows).toEqual([['greater_than', '2']]);
    }
    await app.database.run('CREATE VIEW exposed AS SELECT * FROM orders');
    expect(
      (await manager.send('POST', `${app.path}/datasets`, { technicalId: 'v', table: 'exposed' })).status,
    ).toBe(403);
    const probe = { checkType: 'starts_with', column: 'email', parameter: 'x' };
    expect((await manager.send('POST', `${app.dataset}/rules`, probe)).status).toBe(403);
    expect(await manager.ok('POST', `${app.dataset}/rules/preview`, probe)).toMatchObject({
      failingRows: null,
    });
    expect((await manager.send('GET', `${app.dataset}/rows?sort=email`)).status).toBe(400);

    const policy = `/api/connections/${app.connectionId}/policy`;
    await admin.ok('PUT', policy, mask('email', 'qty'));
    expect((await viewer.send('GET', app.result)).status).toBe(403);
    expect(await app.rows('', viewer)).toMatchObject({
      failingRows: 0,
      items: Array(4).fill({ values: { qty: '••••' } }),
    });
    await admin.ok('PUT', policy, { deniedTables: [{ table: 'orders', roles }] });
    for (const path of paths) expect((await manager.send('GET', path)).status, path).toBe(403);
    expect((await viewer.ok('GET', `${app.path}/runs/${run.id}`)).datasets).toEqual([]);
  });

  test('a schedule runs an app, and its findings reach the bell', async () => {
    const app = await shop([EMAIL_REQUIRED]);
    const job = await admin.ok('POST', '/api/jobs', {
      name: 'Nightly',
      task_type: 'app_run',
      app_id: app.id,
      cron_expression: '0 3 1 1 *',
    });
    await admin.ok('POST', `/api/jobs/${job.id}/run`);
    const run = await until('the run', async () => (await viewer.ok('GET', `${app.path}/runs`)).items[0]);
    expect(run).toMatchObject({
      status: 'COMPLETED_WITH_WARNINGS',
      failingRows: 1,
      createdBy: expect.stringContaining('Nightly'),
    });
    expect((await viewer.ok('GET', '/api/notifications')).items).toContainEqual(
      expect.objectContaining({
        title: 'Shop: 1 row fails a rule',
        link: `/apps/${app.id}/history/${run.id}`,
      }),
    );
    const state = () => admin.ok('GET', `/api/jobs/${job.id}`);
    expect(await until('the failure', async () => (await state()).last_error_message)).toBe(
      'App "Shop": 1 row fails a rule.',
    );

    await app.database.run("UPDATE orders SET email = 'a'");
    await admin.ok('POST', `/api/jobs/${job.id}/run`);
    await until('the clean firing', async () => (await state()).last_successful_run);
    const { items } = await viewer.ok('GET', '/api/notifications');
    const [clean] = (await viewer.ok('GET', `${app.path}/runs`)).items;
    expect(clean).toMatchObject({ number: 2, status: 'COMPLETED' });
    expect(items.map(({ link }) => link)).not.toContain(`/apps/${app.id}/history/${clean.id}`);
  });
});

test('a difference says whether a bad value was in the source or arose on the way, and leads to its row', async () => {
  const source: TestDatabase = await createDatabase('mysql', [
    'CREATE TABLE Item (Code VARCHAR(9) PRIMARY KEY, UnitPrice INT, Label TEXT)',
    "INSERT INTO Item VALUES ('it''s', -1, 'a'), ('lost', 5, 'b'), ('mended', 5, NULL)",
  ]);
  const target = await createDatabase('postgresql', [
    'CREATE TABLE item (code TEXT PRIMARY KEY, unit_price INT, label TEXT)',
    "INSERT INTO item VALUES ('it''s', -2, 'a'), ('lost', -5, 'b'), ('mended', 5, 'c'), ('new', 0, 'd')",
  ]);
  const pipeline = await admin.addPipeline(source, target);
  const run = await admin.validate(await admin.addEntity(pipeline, { sourceTable: 'Item' }));
  const paths = (await admin.differences(run)).map(
    ({ id }) => `/data-comparison/runs/${run.jobId}/differences/${id}`,
  );
  const origins = () =>
    Promise.all(
      paths.map(async (path) =>
        (await viewer.ok('GET', `${path}/rules`)).findings.map(({ origin }) => origin).join(),
      ),
    );

  await addApp(pipeline.targetConnectionId, 'item', [{ ...POSITIVE, column: 'unit_price' }]);
  expect(await viewer.ok('GET', `${paths[0]}/rules`)).toEqual({
    checked: false,
    queryable: [],
    findings: [],
  });
  await addApp(pipeline.sourceConnectionId, 'Item', [{ checkType: 'required', column: 'Label' }]);
  expect(await origins()).toEqual([
    'ALREADY_IN_SOURCE',
    'AROSE_ON_THE_WAY',
    'ONLY_IN_SOURCE',
    'AROSE_ON_THE_WAY',
  ]);

  for (const [side, price] of [
    ['source', '-1'],
    ['target', '-2'],
  ]) {
    const { connectionId, sql } = await manager.ok('GET', `${paths[0]}/query?side=${side}`);
    expect((await manager.ok('POST', `/api/connections/${connectionId}/query`, { sql })).rows).toEqual([
      ["it's", price, 'a'],
    ]);
  }
  const maskedColumns = [{ table: 'Item', column: 'UnitPrice', roles: ['VIEWER'] }];
  await admin.ok('PUT', `/api/connections/${pipeline.sourceConnectionId}/policy`, { maskedColumns });
  expect(await origins()).toEqual(['', '', 'ONLY_IN_SOURCE', '']);

  const queries = `/api/connections/${pipeline.sourceConnectionId}/queries`;
  const { id } = await manager.ok('POST', queries, { name: 'All', sql: 'SELECT 1' });
  await manager.ok('PATCH', `${queries}/${id}`, { sql: 'SELECT 2' });
  expect((await manager.ok('GET', queries)).items).toMatchObject([{ name: 'All', sql: 'SELECT 2' }]);
  await manager.ok('DELETE', `${queries}/${id}`);
  expect((await manager.ok('GET', queries)).total).toBe(0);
});
