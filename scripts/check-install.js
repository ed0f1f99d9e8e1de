// Proves that the last commit installs and runs outside the checkout, as a tarball and from git.
import assert from 'node:assert/strict';
import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import { root } from './steps.js';

const TOKEN = 'a-token-for-checking-an-installation';
const scratch = mkdtempSync(join(tmpdir(), 'rowproof-install-'));
const env = Object.fromEntries(
  Object.entries(process.env).filter(
    ([name]) => !/^(?:ROWPROOF_|DATABASE_URL$|npm_(?:package|command|lifecycle|config_local))/.test(name),
  ),
);

/** @type {(cwd: string, ...parameters: string[]) => void} */
const npm = (cwd, ...parameters) =>
  void execFileSync('npm', [...parameters, '--loglevel=error'], {
    cwd,
    env: { ...env, JOBS: 'max' },
    stdio: 'inherit',
  });

/** @type {Record<string, () => string>} */
const sources = {
  tarball() {
    npm(root, 'pack', '--pack-destination', scratch);
    return join(scratch, readdirSync(scratch).find((name) => name.endsWith('.tgz')) ?? '');
  },
  git: () =>
    `git+${pathToFileURL(root).href}#${execFileSync('git', ['rev-parse', 'HEAD'], { cwd: root, encoding: 'utf8' }).trim()}`,
};

/**
 * The sign-in page with its scripts, and a run of the demo.
 * @param {string} address
 */
async function useSite(address) {
  /** @type {(path: string, body?: object) => Promise<Response>} */
  const ask = async (path, body) => {
    const headers = { authorization: `Bearer ${TOKEN}`, 'content-type': 'application/json' };
    const response = await fetch(address + path, {
      method: body ? 'POST' : 'GET',
      headers,
      body: JSON.stringify(body),
    });
    assert.ok(response.ok, `${path} answered ${response.status}`);
    return response;
  };
  const page = await (await ask('/login')).text();
  const assets = [...page.matchAll(/"(\/_next\/static\/[^"\\]+)"/g)];
  assert.ok(page.includes('Password') && assets.length > 0, 'The sign-in page is not whole');
  for (const path of [...assets.map(([, found]) => found ?? ''), '/workflow.schema.json', '/api/ready'])
    await ask(path);

  const [{ pipeline, entities }] = (await (await ask('/api/overview')).json()).pipelines;
  let run = await (
    await ask('/data-comparison/runs', { pipelineId: pipeline.id, entityId: entities[0].id })
  ).json();
  for (let tries = 0; !run.endedAt && tries < 300; tries++)
    run = await (await setTimeout(200).then(() => ask(`/data-comparison/runs/${run.jobId}`))).json();
  assert.equal(run.status, 'COMPLETED_WITH_WARNINGS');
}

/** @param {string} cwd */
async function use(cwd) {
  const rowproof = join(cwd, 'node_modules', '.bin', 'rowproof');
  const site = spawn(rowproof, ['serve', '--port', '0'], {
    cwd,
    env: { ...env, ROWPROOF_ADMIN_TOKEN: TOKEN },
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const exited = once(site, 'exit');
  try {
    let address;
    for await (const line of createInterface(site.stdout))
      if ((address = /ready at (\S+)/.exec(line)?.[1])) break;
    assert.ok(address, 'The site did not start');
    await useSite(address);
  } finally {
    site.kill();
    await exited;
  }

  /** @type {(...parameters: string[]) => number | null} */
  const compare = (...parameters) => spawnSync(rowproof, ['compare', ...parameters], { cwd, env }).status;
  const [source, target] = ['source', 'target'].map((side) => `sqlite:.rowproof/files/demo-${side}.db`);
  for (const name of ['one.csv', 'two.csv']) writeFileSync(join(cwd, name), 'id,name\n1,a\n');
  assert.deepEqual(
    [compare(source, source), compare(source, target), compare('one.csv', 'two.csv', '--key', 'id')],
    [2, 1, 0],
  );
}

try {
  const chosen = process.argv.slice(2);
  for (const name of chosen.length > 0 ? chosen : Object.keys(sources)) {
    const source = sources[name];
    assert.ok(source, `Choose from: ${Object.keys(sources).join(', ')}`);
    const folder = join(scratch, name);
    mkdirSync(folder);
    writeFileSync(join(folder, 'package.json'), '{"private": true}\n');
    npm(folder, 'install', '--no-audit', '--no-fund', source());
    await use(folder);
    console.log(`Installed from ${name}: serve and compare work.`);
  }
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
