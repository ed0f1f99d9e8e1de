import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { WorkflowEditor } from '@/components/workflows/workflow-editor';
import { WorkflowHistory } from '@/components/workflows/workflow-history';
import { may } from '@/lib/core/access/roles';
import { listPipelines } from '@/lib/operations/pipelines/read';
import { getSavedWorkflow } from '@/lib/operations/workflow-files/read';
import { ALL, orNotFound, pageCaller, type Visit } from '@/lib/transport/page';

export const metadata: Metadata = { title: 'Workflow' };

export default async function Page({ params }: Visit<'id'>): Promise<ReactNode> {
  const { id } = await params;
  const caller = await pageCaller(`/workflows/${id}`);
  const { name, pipelineId, yaml, version } = await orNotFound(getSavedWorkflow(caller, { id }));
  return (
    <>
      <WorkflowEditor
        key={id}
        id={id}
        version={version}
        initial={{ name, pipelineId, yaml }}
        pipelines={(await listPipelines(caller, ALL)).items}
        mayRun={may(caller.role, 'run')}
        mayEdit={may(caller.role, 'configure')}
      />
      <WorkflowHistory savedWorkflowId={id} />
    </>
  );
}
