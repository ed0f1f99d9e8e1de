import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { PipelineList } from '@/components/pipelines/pipeline-list';
import { may } from '@/lib/core/access/roles';
import { listConnections } from '@/lib/operations/connections/read';
import { listEntities } from '@/lib/operations/entities/read';
import { listPipelines } from '@/lib/operations/pipelines/read';
import { ALL, pageCaller } from '@/lib/transport/page';
import { create } from '../actions/pipelines';

export const metadata: Metadata = { title: 'Pipelines' };

export default async function PipelinesPage(): Promise<ReactNode> {
  const caller = await pageCaller('/');
  const pipelines = await Promise.all(
    (await listPipelines(caller, ALL)).items.map(async (pipeline) => ({
      pipeline,
      entities: (await listEntities(caller, { pipelineId: pipeline.id, limit: 12 })).items,
    })),
  );
  return (
    <PipelineList
      pipelines={pipelines}
      connections={(await listConnections(caller, ALL)).items}
      create={may(caller.role, 'configure') ? create : undefined}
    />
  );
}
