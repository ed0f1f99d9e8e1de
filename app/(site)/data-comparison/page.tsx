import type { Metadata } from 'next';
import { redirect } from 'next/navigation';
import type { ReactNode } from 'react';
import { HISTORY_PAGE } from '@/components/run-history/page-size';
import { Validator } from '@/components/validator/validator';
import { listEntities } from '@/lib/operations/entities/read';
import { listPipelines } from '@/lib/operations/pipelines/read';
import { listRuns } from '@/lib/operations/runs/read';
import { ALL, pageCaller, type Visit } from '@/lib/transport/page';

export const metadata: Metadata = { title: 'Validator' };

export default async function ValidatorPage({ searchParams }: Visit): Promise<ReactNode> {
  const query = await searchParams;
  const caller = await pageCaller(`/data-comparison?${new URLSearchParams(query)}`);
  // A run that has no entity, such as a workflow's, has a page of its own.
  const runId = query.runId ?? query.jobId;
  if (runId && !query.entityId) redirect(`/runs/${encodeURIComponent(runId)}`);
  const pick = <T extends { id: string }>(items: T[], id: string | undefined): T | undefined =>
    id ? items.find((item) => item.id === id) : items[0];

  const { items: pipelines } = await listPipelines(caller, ALL);
  const pipeline = pick(pipelines, query.pipelineId);
  const { items } = pipeline
    ? await listEntities(caller, { pipelineId: pipeline.id, ...ALL })
    : { items: [] };
  const entity = pick(items, query.entityId);
  // The picker needs only names. More would make a large pipeline's page heavy.
  const entities = items.map(({ id, sourceTable, targetTable }) => ({ id, sourceTable, targetTable }));
  const runs = entity
    ? await listRuns(caller, { entityId: entity.id, limit: HISTORY_PAGE })
    : { items: [], total: 0 };
  return <Validator {...{ pipelines, pipeline, entities, entity, runs }} role={caller.role} />;
}
