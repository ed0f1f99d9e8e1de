import { randomUUID } from 'node:crypto';
import { connectorFor } from '../../connectors/registry';
import { describeCause } from '../../core/causes/describe';
import { type Failure, isRowproofError, RowproofError, toFailure } from '../../core/errors';
import { pairTables } from '../../core/names';
import { countersFrom, type Difference } from '../../core/run/difference';
import { blankOutcome, failedOutcome } from '../../core/run/outcome';
import type { RunSpec } from '../../core/run/spec';
import type { Outcome } from '../../core/run/summary';
import { awaitBoth, sides } from '../../core/side';
import { readClauses } from '../../core/sql/clauses';
import { compareTables } from '../../engine/compare/compare-tables';
import { LocalLedger } from '../../engine/compare/local-ledger';
import { withDatabases } from '../../engine/databases';
import { DIFFERENCES, MATCH, NO_VERDICT } from '../exit-codes';
import { threadEntry } from '../package-root';
import { pairWithFile } from './file-sides';
import type { CompareFlags } from './flags';
import { jsonReport } from './json-report';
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

/** Returns the exit code. */
export async function compare(source: string, target: string, flags: CompareFlags): Promise<number> {
  const cancel = new AbortController();
  for (const signal of ['SIGINT', 'SIGTERM'])
    process.once(signal, () => cancel.abort(new RowproofError('CANCELLED', 'Cancelled.')));

  let request: CompareRequest;
  let pairing: Pairing;
  try {
    request = readRequest({ source, target }, flags);
    for (const side of sides)
      readClauses(request.spec.queryOptions, side, connectorFor(request.ends[side].endpoint.engine).lexis);
    pairing = await findPairs(request, flags, cancel.signal);
  } catch (error) {
    if (flags.json) await jsonReport().end({ failure: toFailure(error) });
    throw error;
  }

  const report = flags.json ? jsonReport() : textReport(request.show);
  let exitCode = MATCH;
  for (const pair of pairing.pairs) {
    const { status } = await compareOne(request, pair, report, cancel.signal);
    exitCode = Math.max(
      exitCode,
      status === 'COMPLETED' ? MATCH : status === 'COMPLETED_WITH_WARNINGS' ? DIFFERENCES : NO_VERDICT,
    );
  }
  await report.end(pairing);
  return exitCode;
}

function findPairs({ ends }: CompareRequest, flags: CompareFlags, signal: AbortSignal): Promise<Pairing> {
  return withDatabases(ends, signal, async (databases) => {
    const sessions = await databases.readBoth();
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

async function compareOne(
  { ends, spec: shared }: CompareRequest,
  pair: TablePair,
  report: Report,
  signal: AbortSignal,
): Promise<Outcome> {
  const spec: RunSpec = { ...shared, sourceTable: pair.source, targetTable: pair.target };
  const startedAt = new Date().toISOString();
  const ledger = new LocalLedger(spec.options);
  let outcome = blankOutcome(spec);
  let differences: Iterable<Difference> = [];

  if (pair.failure) {
    outcome = failedOutcome(outcome, pair.failure);
  } else if (pair.target === null) {
    const counters = countersFrom([['SCHEMA_MISMATCH', 1]]);
    outcome = {
      ...outcome,
      ...counters,
      found: counters,
      status: 'COMPLETED_WITH_WARNINGS',
      scope: { ...outcome.scope, countOnly: false },
    };
    const detail = `The target has no table that pairs with "${pair.source}" by name. If it has one, name it with --target-table.`;
    differences = [
      { type: 'SCHEMA_MISMATCH', key: [], columnDiffs: [], rows: { source: null, target: null }, detail },
    ];
  } else {
    const hideProgress = showProgress(pair.source, ledger);
    try {
      outcome = await compareTables({ spec, ends, threadEntry }, ledger, signal);
      differences = ledger.differences();
    } catch (error) {
      if (!isRowproofError(error)) console.error(error);
      const { source, target } = ledger.tally.rows;
      outcome = failedOutcome(
        { ...(ledger.progress?.outcome ?? outcome), sourceRowsScanned: source, targetRowsScanned: target },
        toFailure(error),
      );
    } finally {
      hideProgress();
    }
  }

  const comparisonKey = outcome.layout?.key.map(({ name }) => name) ?? spec.key;
  const names = { table: pair.source, targetTable: pair.target, jobId: randomUUID() };
  await report.add(
    {
      ...names,
      ...outcome,
      comparisonKey,
      options: spec.options,
      startedAt,
      endedAt: new Date().toISOString(),
      causes: ledger.findings.causes.map(({ rows: { length }, ...cause }, index) =>
        describeCause({ ...cause, id: String(index), count: length, found: length }, spec.options),
      ),
    },
    differences,
  );
  ledger.close();
  return outcome;
}
