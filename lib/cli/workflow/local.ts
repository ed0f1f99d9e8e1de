/** A workflow with no server and no store. Its result has the fields of a stored one, and null for what only a store has. */
import { randomUUID } from 'node:crypto';
import { describeLocation, locationOf } from '../../connectors/url';
import { isRowproofError, toFailure } from '../../core/errors';
import { suiteStatus } from '../../core/run/suite';
import { type Both, bothSides } from '../../core/side';
import { sumOf } from '../../core/sum-of';
import { countTables } from '../../core/workflow/levels/judge-table';
import type { TableResult } from '../../core/workflow/results';
import type { Problem, Workflow } from '../../core/workflow/workflow';
import type { Database } from '../../engine/databases';
import { SessionPool } from '../../engine/session-pool';
import { validateTable } from '../../engine/workflow/local-table';
import type { Attempt } from '../../engine/workflow/table-plan';
import { print } from '../compare/report';
import { cancelOnSignal } from '../lifetime';
import { type Findings, findingsOf, SHOWN } from './findings';
import { describeTable, showProgress } from './text-report';
import type { Ended } from './watch';

interface LocalWorkflow {
  name: string;
  ends: Both<Database>;
  workflow: Workflow;
  warnings: Problem[];
}

/** Unless `quiet`, it prints each table as it finishes. */
export async function runLocally(
  { name, ends, workflow: { objects, affinity }, warnings }: LocalWorkflow,
  quiet = false,
): Promise<Ended> {
  const [signal, pool, startedAt] = [cancelOnSignal(), new SessionPool({ ends }), new Date().toISOString()];
  const attempt: Attempt = {
    pool: () => Promise.resolve(pool),
    signal,
    entriesLike: () => Promise.resolve(objects),
    failureOf(error) {
      signal.throwIfAborted();
      if (!isRowproofError(error)) console.error(error);
      return toFailure(error);
    },
  };
  const tables: TableResult[] = [];
  const findings = new Map<number, Findings>();
  try {
    for (const [position, object] of objects.entries()) {
      showProgress(`Validating table ${position + 1} of ${objects.length}`);
      const { table: own, schema, metrics, rows } = await validateTable(attempt, object, SHOWN);
      showProgress();
      const table = { position, ...own };
      const found = findingsOf(
        schema,
        { items: metrics, total: metrics.length },
        { items: rows, total: table.failedRows },
      );
      tables.push(table);
      findings.set(position, found);
      if (!quiet) await print(describeTable(table, found, objects));
    }
  } finally {
    showProgress();
    await pool.close();
  }

  const counts = countTables(tables.map((table) => ({ ...table, count: 1 })));
  const places = bothSides((side) => describeLocation(locationOf(ends[side].endpoint)));
  const result = {
    id: randomUUID(),
    name,
    pipelineId: null,
    savedWorkflowId: null,
    sourceName: places.source,
    targetName: places.target,
    affinity,
    status: suiteStatus(counts),
    paused: false,
    counts,
    toleratedValues: sumOf(tables, (table) => table.toleratedValues),
    startedBy: 'the command line',
    startedAt,
    endedAt: new Date().toISOString(),
    version: null,
    warnings,
    tables,
  };
  return { result, findings };
}
