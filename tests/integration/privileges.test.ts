import { readFileSync } from 'node:fs';
import { runInNewContext } from 'node:vm';
import { afterAll, expect, test } from 'vitest';
import { createCollections, dropCollections } from '../support/collections';
import { createDatabase, dropDatabases } from '../support/databases';
import { Pair } from '../support/engine';

afterAll(() => Promise.all([dropDatabases(), dropCollections()]));

const PAGE = readFileSync('docs/databases.md', 'utf8');
const DIFFERENCES = ['ROW_MISMATCH 1 name', 'MISSING_IN_TARGET 2', 'MISSING_IN_SOURCE 3'];

/** The page's statements for comparing and for reconciling, with account and database both called `name`. */
function documented(heading: string, name: string) {
  const section = PAGE.split(/^### /m).find((part) => part.startsWith(heading));
  return [...section.matchAll(/```\w+\n([^]*?)```/g)].map(([, code]) =>
    code.replace(/\b(?:rowproof|shop)\b/g, name),
  );
}

function asAccount({ url }, name: string) {
  return { url: String(Object.assign(new URL(url), { username: name, password: 'choose-one', search: '' })) };
}

/** `grant` runs one of the page's blocks. Both sides are in one database, and read by the one account. */
async function prove(account, [toCompare, toReconcile]: string[], grant, request = {}) {
  const pair = new Pair(account, account, { sourceTable: 'wanted', ...request });
  await grant(toCompare);
  const run = await pair.compare();
  expect(run.brief).toEqual(DIFFERENCES);
  const refusal = await pair.reconcile(run).then(({ skipped }) => skipped.join(), String);
  expect(refusal).toMatch(/denied|not authorized/);
  expect((await pair.compare()).brief).toEqual(DIFFERENCES);

  await grant(toReconcile);
  const done = await pair.reconcile(run);
  expect(done).toMatchObject({ inserted: 1, updated: 1, deleted: 1, skipped: [], notices: [] });
  expect((await pair.compare()).brief).toEqual([]);
  expect(await done.undo()).toMatchObject({ restored: 3, skipped: [] });
  expect((await pair.compare()).brief).toEqual(DIFFERENCES);
  return pair;
}

test.concurrent.each([
  ['postgresql', 'PostgreSQL', 'INT GENERATED ALWAYS AS IDENTITY (START 10)', 'OVERRIDING SYSTEM VALUE'],
  ['mysql', 'MySQL', 'INT AUTO_INCREMENT', ''],
  ['mariadb', 'MySQL and MariaDB', 'INT AUTO_INCREMENT', ''],
] as const)('the documented privileges are enough on %s', async (engine, heading, id, overriding) => {
  const database = await createDatabase(engine, [
    'CREATE TABLE wanted (id INT PRIMARY KEY, name VARCHAR(9))',
    `CREATE TABLE items (id ${id} PRIMARY KEY, name VARCHAR(9) UNIQUE)`,
    'CREATE TABLE parts (item INT, FOREIGN KEY (item) REFERENCES items (id) ON DELETE CASCADE)',
    "INSERT INTO wanted VALUES (1, 'new'), (2, 'missing')",
    `INSERT INTO items ${overriding} VALUES (1, 'old'), (3, 'extra')`,
  ]);
  const { name } = database;
  if (engine === 'postgresql')
    await database.run(
      `REVOKE ALL ON DATABASE ${name} FROM PUBLIC`,
      'REVOKE ALL ON SCHEMA public FROM PUBLIC',
    );
  try {
    const grant = (block: string) => database.run(...block.trim().split('\n'));
    const pair = await prove(asAccount(database, name), documented(heading, name), grant);
    for (const strategy of ['DIGEST', 'STREAM'])
      expect((await pair.compare({ options: { strategy } })).brief).toEqual(DIFFERENCES);
    await database.run('INSERT INTO parts VALUES (3)');
    expect(await pair.mend()).toEqual({
      skipped: [expect.stringContaining('parts')],
      left: ['MISSING_IN_SOURCE 3'],
    });
  } finally {
    await database.run(...(engine === 'postgresql' ? [`DROP OWNED BY ${name}`] : []), `DROP USER ${name}`);
  }
});

test.concurrent('the documented privileges are enough on mongodb', async () => {
  const database = await createCollections({
    wanted: [
      { _id: 1, name: 'new' },
      { _id: 2, name: 'missing' },
    ],
    items: [
      { _id: 1, name: 'old' },
      { _id: 3, name: 'extra' },
    ],
  });
  const { db } = database;
  async function grant(block: string) {
    const commands = [];
    runInNewContext(block, { db: { runCommand: (command) => commands.push(structuredClone(command)) } });
    for (const command of commands) await db.command(command);
  }
  try {
    await prove(asAccount(database, db.databaseName), documented('MongoDB', db.databaseName), grant);
  } finally {
    await db.command({ dropAllUsersFromDatabase: 1 });
    await db.command({ dropAllRolesFromDatabase: 1 });
  }
});
