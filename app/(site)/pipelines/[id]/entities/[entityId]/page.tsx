import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { EntityEditor } from '@/components/entities/entity-editor';
import { entityLink } from '@/components/links';
import { may } from '@/lib/core/access/roles';
import { getEntity } from '@/lib/operations/entities/read';
import { getPipeline } from '@/lib/operations/pipelines/read';
import { orNotFound, pageCaller, type Visit } from '@/lib/transport/page';

export const metadata: Metadata = { title: 'Entity' };

export default async function EntityPage({ params }: Visit<'id' | 'entityId'>): Promise<ReactNode> {
  const { id: pipelineId, entityId: id } = await params;
  const caller = await pageCaller(entityLink({ pipelineId, id }));
  return (
    <EntityEditor
      entity={await orNotFound(getEntity(caller, { pipelineId, id }))}
      pipeline={await getPipeline(caller, { id: pipelineId })}
      mayRun={may(caller.role, 'run')}
      mayEdit={may(caller.role, 'configure')}
    />
  );
}
