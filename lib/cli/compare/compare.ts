import { randomUUID } from 'node:crypto';
import { connectorFor } from '../../connectors/registry';
import { at } from '../../core/at';
import { describeCause } from '../../core/causes/describe';
import { type Failure, isRowproofError, RowproofError, toFailure } from '../../core/errors';
import { pairTables } from '../../core/names';
import { countersFrom } from '../../core/run/difference';
import { blankOutcome, failedOutcome } from '../../core/run/outcome';
import type { RunSpec } from '../../core/run/spec';
import { countRuns, suiteVerdict } from '../../core/run/suite';
import type { Outcome, RunStatus } from '../../core/run/summary';
import { awaitBoth, sides } from '../../core/side';
import { readClauses } from '../../core/sql/clauses';
import { typedNumber } from '../../core/typed-number';
import { type Compared, Comparison } from '../../engine/run/comparison';
import { executeRun } from '../../engine/run/execute';
import { LocalLedger } from '../../engine/run/local-ledger';
import { SessionPool } from '../../engine/session-pool';
import { EXIT_CODES } from '../exit-codes';
import { threadEntry } from '../package-root';
import { specsFor } from './column-flags';
import { pairWithFile } from './file-sides';
import type { CompareFlags } from './flags';
import { jsonLinesReport, jsonReport } from './json-report';
import { showProgress } from './progress-bar';
import type { Report } from './report';
import { type CompareRequest, readRequest } from './request';
import { textReport } from './text-report';

/** A source table and its target: null when it has none, a failure when either cannot be found. */
interface TablePair {
  source: string;
  target: string | null;
  failure?: Failure;
}

interface Pairing {
  pairs: TablePair[];
  /** Known only when every table is compared. They are no difference. */
  targetOnlyTables?: string[];
}

/** Runs a suite with files in place of the store, and returns the exit code. */
export async function compare(source: string, target: string, flags: CompareFlags): Promise<number> {
  const cancel = new AbortController();
  for (const signal of ['SIGINT', 'SIGTERM'])
    process.once(signal, () => cancel.abort(new RowproofError('CANCELLED', 'Cancelled.')));

  const report = reportFor(flags);
  let pool: SessionPool;
  let pairing: Pairing;
  let specs: CompareRequest['spec'][];
  try {
    const request = readRequest({ source, target }, flags);
    for (const side of sides)
      readClauses(request.spec.queryOptions, side, connectorFor(request.ends[side].endpoint.engine).lexis);
    pool = new SessionPool({ ends: request.ends });
    pairing = await findPairs(pool, flags, cancel.signal);
    specs = await specsFor(request.spec, pairing.pairs, pool, cancel.signal);
  } catch (error) {
    await report.end({ failure: toFailure(error) });
    throw error;
  }

  const statuses: RunStatus[] = [];
  for (const [index, pair] of pairing.pairs.entries())
    statuses.push(await compareOne(at(specs, index), pool, pair, report, cancel.signal));
  await Promise.all([pool.close(), report.end(pairing)]);
  return EXIT_CODES[suiteVerdict(countRuns(statuses))];
}

function reportFor({ json, jsonl, show }: CompareFlags): Report {
  return jsonl ? jsonLinesReport() : json ? jsonReport() : textReport(Number(typedNumber(show)));
}

function findPairs(pool: SessionPool, flags: CompareFlags, signal: AbortSignal): Promise<Pairing> {
  return pool.use(signal, async ({ databases: { ends }, sessions }) => {
    const listed = await awaitBoth((side) => sessions[side].listTables());
    const withFile = await pairWithFile(ends, sessions, listed, flags);
    if (withFile) return { pairs: [withFile] };
    const partners = pairTables(listed.source, listed.target);
    const names = flags.table ?? listed.source.filter(({ isView }) => !isView).map(({ label }) => label);
    if (names.length === 0)
      throw new RowproofError(
        'TABLE_NOT_FOUND',
        'Source: the database has no table that this account may see.',
      );

    const pairs: TablePair[] = [];
    for (const name of names) {
      try {
        const entry =
          listed.source.find(({ label }) => label === name) ?? (await sessions.source.findTable(name));
        const unlisted = listed.source.every(({ label }) => label !== entry.label);
        const partner = (unlisted ? pairTables([entry], listed.target) : partners).get(entry.label);
        const target =
          flags.targetTable === undefined ? partner : await sessions.target.findTable(flags.targetTable);
        pairs.push({ source: entry.label, target: target?.label ?? null });
      } catch (error) {
        if (!isRowproofError(error)) throw error;
        pairs.push({ source: name, target: null, failure: toFailure(error) });
      }
    }
    if (flags.table) return { pairs };
    const paired = new Set([...partners.values()]);
    const left = listed.target.filter((table) => !table.isView && !paired.has(table));
    return { pairs, targetOnlyTables: left.map(({ label }) => label) };
  });
}

/** A source table that has no target is one difference. */
async function withoutTarget(
  { sourceTable }: RunSpec,
  blank: Outcome,
  ledger: LocalLedger,
): Promise<Outcome> {
  const detail = `The target has no table that pairs with "${sourceTable}" by name. If it has one, name it with --target-table.`;
  await ledger.begin(
    undefined,
    [],
    [{ type: 'SCHEMA_MISMATCH', key: [], columnDiffs: [], rows: { source: null, target: null }, detail }],
  );
  for await (const entries of ledger.read()) await ledger.confirmed(entries);
  const found = countersFrom({ SCHEMA_MISMATCH: 1 });
  return {
    ...blank,
    ...found,
    found,
    status: 'COMPLETED_WITH_WARNINGS',
    scope: { ...blank.scope, countOnly: false },
  };
}

async function compareOne(
  shared: CompareRequest['spec'],
  pool: SessionPool,
  pair: TablePair,
  report: Report,
  signal: AbortSignal,
): Promise<RunStatus> {
  const spec: RunSpec = { ...shared, sourceTable: pair.source, targetTable: pair.target };
  const startedAt = new Date().toISOString();
  const ledger = new LocalLedger(spec.options, async (entries) => report.confirmed?.(pair.source, entries));
  const blank = blankOutcome(spec);

  async function execute(): Promise<Compared> {
    if (pair.failure) return { outcome: failedOutcome(blank, pair.failure) };
    if (pair.target === null) return { outcome: await withoutTarget(spec, blank, ledger) };
    const hideProgress = showProgress(pair.source, ledger);
    try {
      return await executeRun(new Comparison(spec, pool, ledger, threadEntry), signal);
    } catch (error) {
      if (!isRowproofError(error)) console.error(error);
      const { source, target } = ledger.tally.rows;
      const soFar = {
        ...(ledger.progress?.outcome ?? blank),
        sourceRowsScanned: source,
        targetRowsScanned: target,
      };
      return { outcome: failedOutcome(soFar, toFailure(error)) };
    } finally {
      hideProgress();
    }
  }

  const { outcome, findings } = await execute();
  const result = {
    table: pair.source,
    targetTable: pair.target,
    jobId: randomUUID(),
    ...outcome,
    comparisonKey: outcome.layout?.key.map(({ name }) => name) ?? spec.key,
    options: spec.options,
    startedAt,
    endedAt: new Date().toISOString(),
    causes: (findings?.causes ?? []).map(({ rows: { length }, ...cause }, index) =>
      describeCause({ ...cause, id: String(index), count: length, found: length }, spec.options),
    ),
  };
  await report.add(result, (most) => ledger.first(Math.min(most, outcome.totalDifferences)));
  ledger.close();
  return outcome.status;
}
