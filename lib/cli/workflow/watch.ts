import { setTimeout } from 'node:timers/promises';
import { isActive } from '../../core/run/summary';
import type { WorkflowReport, WorkflowResult } from '../../core/workflow/results';
import { workflowVerdict } from '../../core/workflow/verdict';
import { print } from '../compare/report';
import { plain } from '../terminal';
import type { Client } from './client';
import type { WatchFlags } from './commands';
import { type Findings, readFindings } from './findings';
import { describeTable, showProgress } from './text-report';

const LONGEST_PAUSE_MS = 2000;
/** A wait that may never end by itself is reported once it has lasted this long. */
const STALLED_MS = 5000;

export interface Ended {
  result: WorkflowReport;
  /** By the position of a table. */
  findings: Map<number, Findings>;
}

/** Waits for the end, and unless the output is JSON, prints each table as it finishes. */
export async function watch(
  client: Client,
  id: string,
  { json, junit, markdown }: WatchFlags,
): Promise<Ended> {
  const findings = new Map<number, Findings>();
  const started = Date.now();
  let announced = '';
  for (let pause = 100; ; pause = Math.min(pause * 1.3, LONGEST_PAUSE_MS)) {
    const result = await client.get<WorkflowResult>(`/api/workflows/${id}`);
    showProgress();
    for (const table of json && (junit ?? markdown) === undefined ? [] : result.tables) {
      // A re-run opens a table again.
      if (table.state !== 'DONE') findings.delete(table.position);
      if (table.state !== 'DONE' || findings.has(table.position)) continue;
      const found = await readFindings(client, id, table);
      findings.set(table.position, found);
      if (!json) await print(describeTable(table, found, result.tables));
    }
    if (!isActive(result.status)) return { result, findings };

    const headline = plain(workflowVerdict(result).headline);
    const isStalled = (result.paused || result.status === 'PENDING') && Date.now() - started > STALLED_MS;
    if (process.stderr.isTTY) showProgress(headline);
    else if (isStalled && headline !== announced) console.error(`rowproof: ${(announced = headline)}.`);
    await setTimeout(pause);
  }
}
