import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import type { RunSummary } from '../../lib/core/run/summary';
import type { Both } from '../../lib/core/side';
import { checkAnswer, median, percentile, timeRowproof } from './measure';
import type { Case } from './tables';
import { signIn, withSite } from './with-site';

const PAGE_PAUSE_MS = 400;

/** The same runs through the site and its worker, on the embedded store, while the Validator page is loaded again and again. */
export async function benchSite(urls: Both<string>, cases: Case[], repeats: number): Promise<string[]> {
  const folder = mkdtempSync(join(tmpdir(), 'rowproof-bench-'));
  return withSite(folder, '', async (call, { address, password }) => {
    const cookie = await signIn(address, password);
    async function timePage(path: string): Promise<number> {
      const start = performance.now();
      const response = await fetch(address + path, { headers: { cookie }, redirect: 'error' });
      const text = await response.text();
      if (!response.ok) throw new Error(`${path}: ${text}`);
      return performance.now() - start;
    }
    const connect = async (url: string): Promise<unknown> =>
      (await call('/api/connections', { name: 'Bench', url })).id;
    const { id: pipelineId } = await call('/api/pipelines', {
      name: 'Bench',
      sourceConnectionId: await connect(urls.source),
      targetConnectionId: await connect(urls.target),
    });

    const lines: string[] = [];
    for (const item of cases) {
      const { sourceTable, targetTable } = item;
      const { id: entityId } = await call(`/api/pipelines/${pipelineId}/entities`, {
        sourceTable,
        targetTable,
      });
      const page = `/data-comparison?pipelineId=${pipelineId}&entityId=${entityId}`;
      const [ratios, pageTimes]: [number[], number[]] = [[], []];
      await timePage(page);
      for (let round = 0; round < repeats; round++) {
        const { seconds } = await timeRowproof(urls, item);
        const { jobId } = await call('/data-comparison/runs', { pipelineId, entityId });
        for (;;) {
          await setTimeout(PAGE_PAUSE_MS);
          const run = (await call(`/data-comparison/runs/${jobId}`)) as unknown as RunSummary;
          if (run.endedAt) {
            checkAnswer(run, item);
            ratios.push((Date.parse(run.endedAt) - Date.parse(run.startedAt)) / 1000 / seconds);
            break;
          }
          pageTimes.push(await timePage(page));
        }
      }
      lines.push(
        `Through the site, ${item.name} takes ${median(ratios).toFixed(2)}× the command (limit 1.15×); pages answer in ${percentile(pageTimes, 0.95).toFixed(0)} ms at p95 (limit 200).`,
      );
    }
    return lines;
  }).finally(() => rmSync(folder, { recursive: true, force: true }));
}
