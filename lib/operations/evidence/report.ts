import { z } from 'zod';
import { type Provenance, reportDocument } from '../../core/report/document';
import { type EntityEvidence, pipelineReport } from '../../core/report/pipeline-report';
import { type RunEvidence, runReport, tablePair } from '../../core/report/run-report';
import { MAX_LISTED } from '../../core/run/options';
import { isActive, type RunSummary } from '../../core/run/summary';
import { store } from '../../store/client';
import { unlessDenied } from '../denied';
import { downloadOf, downloadSchema } from '../download';
import { listEntities } from '../entities/read';
import { byId } from '../inputs';
import { type Caller, defineOperation } from '../operation';
import { getPipeline } from '../pipelines/read';
import { listReconciliations } from '../reconciliations/read';
import { listCauses } from '../runs/causes';
import { listDifferences, type Listing } from '../runs/differences';
import { getRun } from '../runs/read';

/** A report is for reading; the other formats hold every difference. */
const DIFFERENCES_SHOWN = { run: 500, pipeline: 20 };
const ALL = { limit: MAX_LISTED };

async function detailsOf(
  caller: Caller,
  { jobId }: RunSummary,
  limit: number,
  state: Listing['state'] = 'OPEN',
): Promise<RunEvidence['details']> {
  const { items, total } = await listDifferences(caller, { jobId, state, limit });
  return {
    differences: { items, total, state },
    causes: (await listCauses(caller, { jobId, includeFixed: true, ...ALL })).items,
    reconciliations: (await listReconciliations(caller, { jobId, ...ALL })).items.filter(
      ({ dryRun }) => !dryRun,
    ),
  };
}

async function lastEnded(caller: Caller, entityId: string): Promise<RunSummary | null> {
  const run = await store().run.findFirst({
    where: { entityId, endedAt: { not: null }, refused: false },
    orderBy: { startedAt: 'desc' },
    select: { id: true },
  });
  return run && getRun(caller, { jobId: run.id });
}

function provenanceOf({ email }: Caller): Provenance {
  return { by: email, at: new Date().toISOString() };
}

export async function reportOfRun(caller: Caller, run: RunSummary, state: Listing['state']): Promise<string> {
  const details = await detailsOf(caller, run, DIFFERENCES_SHOWN.run, state);
  return reportDocument(tablePair(run), provenanceOf(caller), runReport({ run, details }, 2));
}

export const exportPipeline = defineOperation({
  name: 'exportPipeline',
  summary: "Download a printable report of each of a pipeline's entities, from its last finished run",
  permission: 'view',
  input: byId.extend({ format: z.literal('html').default('html') }),
  output: downloadSchema,
  async run({ id, format }, { caller }) {
    const pipeline = await getPipeline(caller, { id });
    const entities: EntityEvidence[] = [];
    for (const entity of (await listEntities(caller, { pipelineId: id, ...ALL })).items) {
      const { lastRun } = entity;
      const run = lastRun && isActive(lastRun.status) ? await lastEnded(caller, entity.id) : lastRun;
      const details = run && (await unlessDenied(detailsOf(caller, run, DIFFERENCES_SHOWN.pipeline)));
      entities.push({ entity, evidence: run ? { run, details: details ?? undefined } : undefined });
    }
    const provenance = provenanceOf(caller);
    const report = reportDocument(pipeline.name, provenance, pipelineReport(pipeline, entities));
    return downloadOf(`${pipeline.name}-${provenance.at.slice(0, 10)}`, format, [report]);
  },
});
