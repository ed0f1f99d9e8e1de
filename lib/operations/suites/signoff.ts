/** A sign-off is judged as it is read, so that an acceptance, its expiry or a deleted run shows at once. */
import { z } from 'zod';
import { holds } from '../../core/acceptances/entry';
import { acceptFindings } from '../../core/acceptances/findings';
import type { AcceptedCounts } from '../../core/acceptances/marks';
import { hasLapsed } from '../../core/acceptances/uses';
import { type SignedRun, signoffVerdict, type SuiteVerdict } from '../../core/run/suite';
import { isActive, type RunStatus } from '../../core/run/summary';
import { whyOutdated } from '../../core/run/verdict';
import { sides } from '../../core/side';
import type { Results } from '../../core/signoff/matrix';
import type { FrozenSignoff, Marks } from '../../core/signoff/stored';
import { acceptanceRows, toAcceptance } from '../../store/acceptances';
import { type Acceptance, store, type Transaction } from '../../store/client';
import { documentIn } from '../../store/documents';
import { withEnds } from '../pipelines/pipeline';
import { freezeEnd } from '../runs/run';
import { BASIS_CHANGED, hasOtherBasis } from './basis';
import { resultsOf } from './results';
import { findSuite, frozenSignoffOf, marksOf, type SuiteRow } from './suite';

/** Nothing in it is masked. */
export interface Signoff extends Results {
  frozen: FrozenSignoff;
  status: RunStatus;
  verdict: SuiteVerdict | null;
  /** What has happened since it read the databases, if that voids its result. */
  outdated: string | null;
  acceptances: Acceptance[];
  acceptedFindings: AcceptedCounts;
  marks: Marks | null;
}

const settledOf = documentIn(
  'Suite',
  'acceptances',
  z
    .array(
      z.object({
        id: z.string(),
        pipelineId: z.string(),
        subject: z.string(),
        reason: z.string(),
        until: z.string().nullable(),
        seen: z.string().nullable(),
        acceptedBy: z.string(),
        acceptedAt: z.coerce.date(),
      }),
    )
    .nullable(),
);

async function whatChanged(
  client: Transaction,
  pipelineId: string | null,
  { ends, basis }: FrozenSignoff,
): Promise<string | undefined> {
  const pipeline = await client.pipeline.findUnique({ where: { id: pipelineId ?? '' }, include: withEnds });
  if (!pipeline) return undefined;
  const moved = sides.find((side) => {
    const { location, timeZone } = freezeEnd(pipeline[side]);
    return location !== ends[side].location || timeZone !== ends[side].timeZone;
  });
  if (moved) return `the ${moved} connection changed after this sign-off`;
  return (await hasOtherBasis(client, pipelineId, basis)) ? BASIS_CHANGED : undefined;
}

/** A missing column is a finding too, and is accepted as one. No repair removes it, so only that can have closed it. */
function withAcceptedColumns(run: SignedRun): SignedRun {
  const { status, errorCode, found, totalDifferences } = run;
  const isClosed = totalDifferences === 0 && found.totalDifferences === found.schemaDifferencesCount;
  if (status !== 'COMPLETED_WITH_WARNINGS' || errorCode !== null || !isClosed) return run;
  return { ...run, status: 'COMPLETED', found: { ...found, totalDifferences, schemaDifferencesCount: 0 } };
}

export async function judgeSignoff(suite: SuiteRow, client: Transaction = store()): Promise<Signoff> {
  const [frozen, results] = [frozenSignoffOf(suite), await resultsOf(client, suite)];
  const acceptances = settledOf(suite) ?? (await acceptanceRows(client, suite.pipelineId));
  const entries = acceptances
    .filter((row) => holds(row, suite.signedAt ?? undefined))
    .map((row) => ({ ...toAcceptance(row), until: null }));
  const tables = results.tables.map(({ outcome, ...table }) => ({
    ...table,
    outcome: outcome && { ...withAcceptedColumns(outcome), outdated: hasLapsed(outcome, entries) },
  }));
  const labels = tables.map(({ table }) => table);
  const { findings, ...acceptedFindings } = acceptFindings(results.findings, entries, labels);
  const runs = tables.map(({ outcome }) => outcome);
  const changed = await whatChanged(client, suite.pipelineId, frozen);
  const outdated =
    changed ?? runs.map((run) => run?.status === 'COMPLETED' && whyOutdated(run)).find(Boolean);

  const stored = suite.status as RunStatus;
  const reached = stored === 'COMPLETED' ? signoffVerdict(runs, findings, results.unchecked) : 'INCOMPLETE';
  const verdict = suite.signedAt ? 'PASS' : reached === 'PASS' && changed ? 'INCOMPLETE' : reached;
  return {
    ...results,
    frozen,
    tables,
    findings,
    status: stored === 'COMPLETED' && verdict !== 'PASS' ? 'COMPLETED_WITH_WARNINGS' : stored,
    verdict: isActive(stored) ? null : verdict,
    outdated: outdated || null,
    acceptances,
    acceptedFindings,
    marks: marksOf(suite),
  };
}

/** Call it as a sign-off is signed. From then on it has the acceptances of this moment. */
export async function settleSignoffs(transaction: Transaction, { id }: { id: string }): Promise<void> {
  const rows = await acceptanceRows(transaction, (await findSuite(id, transaction)).pipelineId);
  await transaction.suite.updateMany({
    where: { id, acceptances: null },
    data: { acceptances: JSON.stringify(rows) },
  });
}
