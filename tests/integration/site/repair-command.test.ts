import { existsSync, mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { readJournal } from '@/lib/cli/repair/read-journal';
import { markOf, refuseOtherTarget } from '@/lib/cli/repair/target-mark';
import { locationOf, parseUrl } from '@/lib/connectors/url';
import { startProxy } from '../../../scripts/servers/proxy';
import { accountOn } from '../../support/accounts';
import { createDatabase, dropDatabases } from '../../support/databases';
import { createOrders, ORDER_FIXES, STAMPING } from '../../support/orders';
import { runCli, startCli } from '../../support/site';

const folder = mkdtempSync(join(tmpdir(), 'rowproof-journals-'));
afterAll(() => dropDatabases().finally(() => rmSync(folder, { recursive: true })));

async function json(...parameters: string[]) {
  const { code, stdout } = await runCli([...parameters, '--json']);
  return { code, ...JSON.parse(stdout) };
}

test('a preview writes nothing, a repair all that is not accepted, and its undo is done only once', async () => {
  const { source, target, rows, whole, damaged } = await createOrders();
  await target.run(...STAMPING);
  const [first, second, accept] = ['first', 'second', 'accept.yaml'].map((name) => join(folder, name));
  const repair = ['repair', source.url, target.url];
  const sequence = () => target.value('SELECT last_value FROM shops_id_seq');

  const preview = await runCli(['repair', source.url, 'env:COPY'], { COPY: target.url });
  expect(preview.stdout).toMatch(
    /^shops: 1 to insert, 1 to update, 1 to delete\n[^]*on_update[^]*\norders: .*\nitems: /,
  );
  expect([preview.code, await rows(), await sequence()]).toEqual([0, damaged, '1']);

  const applied = await json(...repair, '--apply', '--journal', first, '--without-triggers');
  expect(applied).toMatchObject({ code: 0, ...ORDER_FIXES, journal: first });
  expect([await rows(), await sequence(), statSync(first).mode & 0o777]).toEqual([whole, '2', 0o600]);
  const journal = readFileSync(first, 'utf8');
  expect(journal).not.toContain(new URL(target.url).password);

  const undone = await json(
    'undo',
    first,
    target.url.replace('postgresql://', 'postgres://').replace('127.0.0.1', 'localhost'),
  );
  expect(undone).toMatchObject({
    code: 0,
    restoredCount: 7,
    notices: [{ code: 'SEQUENCE_KEPT', detail: expect.stringMatching(/shops_id_seq.*Undo leaves it/) }],
  });
  expect([await rows(), await sequence()]).toEqual([damaged, '2']);

  expect(await json(...repair, '--apply', '--journal', first)).toMatchObject({
    code: 2,
    error: { message: expect.stringContaining('never overwritten') },
  });
  expect([await rows(), readFileSync(first, 'utf8')]).toEqual([damaged, journal]);

  writeFileSync(accept, 'accept: [{ table: items, key: { id: 2 }, reason: Dropped on purpose }]');
  expect(await json(...repair, '--apply', '--journal', second, '--accept', accept)).toMatchObject({
    code: 1,
    insertedCount: 2,
    deletedCount: 3,
    skipped: [{ table: 'shops', keyJson: expect.stringContaining('"1"') }],
  });
  const repaired = await rows();
  expect(repaired[2]).toEqual([['1', '1']]);
  expect(await json('undo', first, target.url)).toMatchObject({ code: 0, restoredCount: 0 });
  expect(await rows()).toEqual(repaired);
});

test.each(['holdAt', 'holdAnswerTo'])(
  'after a kill with a commit in doubt (%s), a second repair finishes, and each journal undoes what it landed',
  async (hold) => {
    const { source, target, rows, whole, damaged } = await createOrders();
    const [killed, next] = [join(folder, `killed-${hold}`), join(folder, `next-${hold}`)];
    const proxy = await startProxy(target.url);
    onTestFinished(() => proxy.close());
    const first = proxy.holdAnswerTo('COMMIT');
    const started = startCli(['repair', source.url, proxy.url, '--apply', '--journal', killed]);
    const release = await first;
    const second = proxy[hold]('COMMIT');
    release();
    await second;
    started.child.kill('SIGKILL');
    await started.exited;
    proxy.cut();
    const between = await rows();
    expect([damaged, whole]).not.toContainEqual(between);
    writeFileSync(killed, '0123456789abcdef {"type":"batch","ind', { flag: 'a' });

    expect((await runCli(['repair', source.url, target.url, '--apply', '--journal', next])).code).toBe(0);
    expect(await rows()).toEqual(whole);
    expect([(await runCli(['undo', next, target.url])).code, await rows()]).toEqual([0, between]);
    expect([(await runCli(['undo', killed, target.url])).code, await rows()]).toEqual([0, damaged]);
  },
);

test('a journal that is damaged, or for another target, is refused, and a refused repair leaves none', async () => {
  const { source, target, rows, whole } = await createOrders('sqlite', 'mysql');
  const [path, altered] = [join(folder, 'good'), join(folder, 'altered')];
  const apply = ['repair', source.url, target.url, '--apply', '--journal', path];
  expect((await runCli([...apply, '--table', 'shoes'])).stderr).toContain('"shoes"');
  expect(existsSync(path)).toBe(false);
  expect((await runCli(apply)).code).toBe(0);

  const text = readFileSync(path, 'utf8');
  const lines = text.split('\n');
  for (const [content, why] of [
    ['', 'is not a journal'],
    ['id,name\n', 'is not a journal'],
    [text.replace('Closed', 'Closes'), 'has changed'],
    [lines.toSpliced(3, 1).join('\n'), 'line 4 has changed'],
    [text.slice(0, text.length / 2), 'its end is missing'],
  ]) {
    writeFileSync(altered, content);
    await expect(readJournal(altered, parseUrl(target.url))).rejects.toThrow(why);
  }
  for (const other of [await createDatabase('mariadb'), source])
    await expect(readJournal(path, parseUrl(other.url))).rejects.toThrow('for another target');
  const refused = await runCli(['undo', path, (await createDatabase('mysql')).url]);
  expect([refused.code, refused.stderr]).toEqual([2, expect.stringContaining('for another target')]);
  expect(await rows()).toEqual(whole);
});

test.each(['postgresql', 'mysql', 'mariadb'] as const)(
  'a %s server that has only the files of the target is taken for it only at its address',
  async (engine) => {
    const endpoint = parseUrl((await createDatabase(engine)).url);
    const { identities } = await markOf(endpoint);
    const ofEarlierStart = identities.with(0, 'another start');
    const check = (known: string[], address = {}) =>
      refuseOtherTarget({ identities: known, location: locationOf({ ...endpoint, ...address }) }, endpoint);
    await check(ofEarlierStart);
    for (const address of [{ host: 'db.example.com' }, { port: endpoint.port + 1 }]) {
      await check(identities, address);
      await expect(check(ofEarlierStart, address)).rejects.toThrow('for another target');
    }
  },
);

test('a repair does not end well while the source may have tables that its account cannot see', async () => {
  const tables = ['seen', 'unseen'].map((name) => `CREATE TABLE ${name} (id int PRIMARY KEY)`);
  const [source, target] = [await createDatabase('mysql', tables), await createDatabase('sqlite', tables)];
  const { url } = await accountOn(source, 'SELECT ON seen');
  expect(await json('repair', url, target.url)).toMatchObject({
    code: 2,
    uncompared: [{ table: `${source.name}.*`, reason: expect.stringContaining('may not see all tables') }],
  });
});
