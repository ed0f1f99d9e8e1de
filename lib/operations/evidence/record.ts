/** Gathers a suite's manifest from the store. Nothing in it is masked yet. */
import about from '../../../package.json';
import { addressAt, describeLocation } from '../../connectors/url';
import type { AcceptedCounts } from '../../core/acceptances/marks';
import { withUses } from '../../core/acceptances/uses';
import { RowproofError } from '../../core/errors';
import { findingRecord, type Manifest, type RepairRecord, tableRecord } from '../../core/evidence/manifest';
import type { ServerRecord } from '../../core/evidence/servers';
import type { FrozenRun } from '../../core/run/frozen';
import { defaultOptions } from '../../core/run/options';
import { type Both, bothSides } from '../../core/side';
import type { Unchecked } from '../../core/structure/finding';
import { unwitnessed } from '../../engine/evidence/servers';
import { acceptanceRows, subjectOf } from '../../store/acceptances';
import { type Acceptance, type Run, store } from '../../store/client';
import type { Caller } from '../operation';
import { countsBy } from '../reconciliations/progress';
import { frozenJobOf } from '../reconciliations/reconciliation';
import { outdatedRuns } from '../runs/outdated';
import { frozenOf, outcomeOf } from '../runs/run';
import { briefOf } from '../suites/read';
import { judgeSignoff } from '../suites/signoff';
import { suiteFailureOf, type SuiteRow } from '../suites/suite';

export interface EvidenceRecord {
  manifest: Manifest;
  /** Whose policies apply. Null for a suite that spans several pairs of connections. */
  ends: FrozenRun['ends'] | null;
}

type Found = Pick<
  Manifest,
  'scope' | 'servers' | 'options' | 'tables' | 'findings' | 'unchecked' | 'acceptances'
> &
  Pick<EvidenceRecord, 'ends'>;

function acceptancesIn(rows: Acceptance[], parts: AcceptedCounts[]): Manifest['acceptances'] {
  return withUses(rows, parts).map(({ reason, until, acceptedBy, acceptedAt, matched, state, ...row }) => ({
    ...subjectOf(row),
    ...{ reason, until, acceptedBy, acceptedAt: acceptedAt.toISOString(), matched, state },
  }));
}

/** For servers that were never asked. */
function addressesOf(all: FrozenRun['ends'][]): Both<ServerRecord> {
  const addressOf = (location: string): string =>
    `${addressAt(location).engine} ${describeLocation(location)}`;
  return bothSides((side) => {
    const address = [...new Set(all.map((ends) => addressOf(ends[side].location)))].join(', ');
    return unwitnessed({ product: '', address, schemas: [], mark: null });
  });
}

const withoutRun = (table: string): Unchecked => ({
  table,
  detail: 'It has no run, so its rows were not compared.',
});

async function ofSignoff(suite: SuiteRow, runs: Run[]): Promise<Found> {
  const { frozen, marks, outdated, status, ...signoff } = await judgeSignoff(suite);
  const byId = new Map(runs.map((run) => [run.id, run]));
  const [tables, unchecked]: [Found['tables'], Unchecked[]] = [[], [...signoff.unchecked]];
  for (const { table, runId, outcome } of signoff.tables) {
    const run = byId.get(runId);
    if (!run || !outcome) unchecked.push(withoutRun(table));
    else
      tables.push(
        tableRecord(frozenOf(run).spec, { ...outcome, layout: outcomeOf(run).layout }, frozen.options),
      );
  }
  const voids = [
    suiteFailureOf(suite)?.message,
    status === 'CANCELLED' && 'The sign-off was cancelled.',
    outdated && `It is out of date: ${outdated}.`,
  ];
  return {
    ends: frozen.ends,
    scope: frozen.scope,
    servers:
      marks?.after ??
      (marks ? bothSides((side) => unwitnessed(marks.before[side])) : addressesOf([frozen.ends])),
    options: frozen.options,
    tables,
    findings: signoff.findings.map(findingRecord),
    unchecked: [...voids.flatMap((detail) => (detail ? { table: null, detail } : [])), ...unchecked],
    acceptances: acceptancesIn(signoff.acceptances, [signoff.acceptedFindings, ...runs.map(outcomeOf)]),
  };
}

async function ofEntities({ entityIds }: SuiteRow, runs: Run[]): Promise<Found> {
  const [frozen, outdated] = [runs.map(frozenOf), await outdatedRuns(runs)];
  const options = frozen[0]?.spec.options ?? defaultOptions;
  const [ends = null, other] = new Map(frozen.map((one) => [JSON.stringify(one.ends), one.ends])).values();
  const rows: Acceptance[] = [];
  for (const id of new Set(runs.map(({ pipelineId }) => pipelineId)))
    rows.push(...(await acceptanceRows(store(), id)));
  const idle = await store().entity.findMany({
    where: { id: { in: entityIds.filter((id) => runs.every(({ entityId }) => entityId !== id)) } },
  });
  return {
    ends: other ? null : ends,
    scope: null,
    servers: addressesOf(frozen.map((one) => one.ends)),
    options,
    tables: runs.map((run) =>
      tableRecord(frozenOf(run).spec, { ...outcomeOf(run), outdated: outdated.has(run.id) }, options),
    ),
    findings: [],
    unchecked: idle.map(({ sourceTable }) => withoutRun(sourceTable)),
    acceptances: acceptancesIn(rows, runs.map(outcomeOf)).filter(({ matched }) => matched > 0),
  };
}

/** Those of its own runs and, for a sign-off, all that led up to it. */
async function repairsOf({ id, pipelineId, signoff }: SuiteRow, endedAt: string): Promise<RepairRecord[]> {
  const earlier =
    signoff !== null && pipelineId !== null ? [{ pipelineId, startedAt: { lte: endedAt } }] : [];
  const jobs = await store().reconciliation.findMany({
    where: { dryRun: false, undoesId: null, selected: { gt: 0 }, OR: [{ run: { suiteId: id } }, ...earlier] },
    include: { undos: { select: { id: true }, take: 1 } },
    orderBy: [{ startedAt: 'asc' }, { id: 'asc' }],
  });
  const countsOf = await countsBy(
    store(),
    jobs.map((job) => job.id),
  );
  return jobs.map((job) => {
    const [{ spec, options }, { resolved: _, ...counts }] = [frozenJobOf(job), countsOf(job.id)];
    return {
      at: job.startedAt.toISOString(),
      by: job.startedBy,
      table: spec.sourceTable,
      ...counts,
      withoutTriggers: options.withoutTriggers,
      undone: job.undos.length > 0,
    };
  });
}

export async function recordOf(suite: SuiteRow, caller: Caller): Promise<EvidenceRecord> {
  const { verdict, startedBy, startedAt, endedAt } = await briefOf(caller, suite);
  if (!verdict || !endedAt)
    throw new RowproofError('CONFLICT', 'This has not ended, so it has no verdict and no evidence yet.');
  const runs = await store().run.findMany({
    where: { suiteId: suite.id },
    orderBy: [{ startedAt: 'asc' }, { id: 'asc' }],
  });
  const { ends, ...found } = await (suite.signoff === null ? ofEntities : ofSignoff)(suite, runs);
  const pipeline = await store().pipeline.findUnique({ where: { id: suite.pipelineId ?? '' } });
  const manifest = {
    rowproofVersion: about.version,
    title: `${suite.signoff === null ? 'Validation' : 'Sign-off'}${pipeline ? ` of ${pipeline.name}` : ''}`,
    verdict,
    signedOff: null,
    createdBy: caller.email,
    createdAt: new Date().toISOString(),
    ...{ startedBy, startedAt, endedAt },
    ...found,
    repairs: await repairsOf(suite, endedAt),
  };
  return { manifest, ends };
}
