import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout } from 'node:timers/promises';
import type { RunSummary } from '../../lib/core/run/summary';
import type { Both } from '../../lib/core/side';
import { checkAnswer, CLI, median, OPTIONS, percentile, timeRowproof } from './measure';
import type { Case } from './tables';

const PAGE_PAUSE_MS = 400;

async function signIn(address: string, password: string): Promise<string> {
  const cookiesOf = (response: Response): string =>
    response.headers
      .getSetCookie()
      .map((cookie) => cookie.split(';')[0])
      .join('; ');
  const form = await fetch(`${address}/api/auth/csrf`);
  const body = new URLSearchParams({
    ...((await form.json()) as object),
    email: 'admin@example.com',
    password,
  });
  return cookiesOf(
    await fetch(`${address}/api/auth/callback/credentials`, {
      method: 'POST',
      headers: { cookie: cookiesOf(form) },
      body,
      redirect: 'manual',
    }),
  );
}

/** The same runs through the site and its worker, on the embedded store, while the Validator page is loaded again and again. */
export async function benchSite(urls: Both<string>, cases: Case[], repeats: number): Promise<string[]> {
  const [folder, password] = [mkdtempSync(join(tmpdir(), 'rowproof-bench-')), randomUUID()];
  const env = {
    ...process.env,
    DATABASE_URL: '',
    ROWPROOF_ADMIN_EMAIL: '',
    ROWPROOF_ADMIN_PASSWORD: password,
  };
  const site = spawn(process.execPath, [CLI, 'serve', '--port', '0', '--no-demo', '--data-dir', folder], {
    env,
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const exited = once(site, 'exit');
  try {
    let address: string | undefined;
    for await (const line of createInterface(site.stdout))
      if ((address = /ready at (\S+)/.exec(line)?.[1])) break;
    const cookie = await signIn(address ?? '', password);
    async function call(path: string, body?: object): Promise<Response> {
      const response = await fetch(address + path, {
        method: body ? 'POST' : 'GET',
        headers: { cookie },
        body: JSON.stringify(body),
        redirect: 'error',
      });
      if (!response.ok) throw new Error(`${path}: ${await response.text()}`);
      return response;
    }
    const create = async (path: string, body: object): Promise<{ id: string; jobId: string }> =>
      (await (await call(path, body)).json()) as { id: string; jobId: string };
    const connect = async (url: string): Promise<string> =>
      (await create('/api/connections', { name: 'Bench', url })).id;
    const { id: pipelineId } = await create('/api/pipelines', {
      name: 'Bench',
      sourceConnectionId: await connect(urls.source),
      targetConnectionId: await connect(urls.target),
    });

    const lines: string[] = [];
    for (const item of cases) {
      const { id: entityId } = await create(`/api/pipelines/${pipelineId}/entities`, {
        sourceTable: item.sourceTable,
        targetTable: item.targetTable,
      });
      const page = `/data-comparison?pipelineId=${pipelineId}&entityId=${entityId}`;
      const [ratios, pageTimes]: [number[], number[]] = [[], []];
      await (await call(page)).text();
      for (let round = 0; round < repeats; round++) {
        const { seconds } = await timeRowproof(urls, item);
        const { jobId } = await create('/data-comparison/runs', { pipelineId, entityId, options: OPTIONS });
        for (;;) {
          await setTimeout(PAGE_PAUSE_MS);
          const run = (await (await call(`/data-comparison/runs/${jobId}`)).json()) as RunSummary;
          if (run.endedAt) {
            checkAnswer(run, item);
            ratios.push((Date.parse(run.endedAt) - Date.parse(run.startedAt)) / 1000 / seconds);
            break;
          }
          const start = performance.now();
          await (await call(page)).text();
          pageTimes.push(performance.now() - start);
        }
      }
      lines.push(
        `Through the site, ${item.name} takes ${median(ratios).toFixed(2)}× the command (limit 1.15×); pages answer in ${percentile(pageTimes, 0.95).toFixed(0)} ms at p95 (limit 200).`,
      );
    }
    return lines;
  } finally {
    site.kill();
    await exited;
    rmSync(folder, { recursive: true, force: true });
  }
}
