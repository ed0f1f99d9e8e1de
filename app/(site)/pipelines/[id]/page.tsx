import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { startAll } from '@/app/actions/overview';
import { addEntities, remove, removeEntity, update } from '@/app/actions/pipelines';
import { PipelinePage } from '@/components/pipelines/pipeline-page';
import { may } from '@/lib/core/access/roles';
import { listConnections } from '@/lib/operations/connections/read';
import { listEntities } from '@/lib/operations/entities/read';
import { getPipeline } from '@/lib/operations/pipelines/read';
import { ALL, orNotFound, pageCaller } from '@/lib/transport/page';

export const metadata: Metadata = { title: 'Pipeline' };

export default async function Page({ params }: { params: Promise<{ id: string }> }): Promise<ReactNode> {
  const { id } = await params;
  const caller = await pageCaller(`/pipelines/${id}`);
  const pipeline = await orNotFound(getPipeline(caller, { id }));
  const { items: connections } = await listConnections(caller, { ...ALL, builtIn: true });
  return (
    <PipelinePage
      pipeline={pipeline}
      entities={(await listEntities(caller, { pipelineId: id, ...ALL })).items}
      startAll={may(caller.role, 'run') ? startAll : undefined}
      setup={
        may(caller.role, 'configure') ? { connections, update, remove, addEntities, removeEntity } : undefined
      }
    />
  );
}
