import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { NotAllowed } from '@/components/shell/not-allowed';
import { WorkflowEditor } from '@/components/workflows/workflow-editor';
import { may } from '@/lib/core/access/roles';
import { listPipelines } from '@/lib/operations/pipelines/read';
import { getWorkflow, getWorkflowYaml } from '@/lib/operations/workflows/read';
import { ALL, orNotFound, pageCaller, type Visit } from '@/lib/transport/page';

export const metadata: Metadata = { title: 'New workflow' };

/** `from` names a run whose file is the starting point. */
export default async function NewWorkflowPage({ searchParams }: Visit): Promise<ReactNode> {
  const query = await searchParams;
  const caller = await pageCaller(`/workflows/new?${new URLSearchParams(query)}`);
  if (!may(caller.role, 'configure')) return <NotAllowed title="New workflow" permission="configure" />;
  const { items: pipelines } = await listPipelines(caller, ALL);
  const run = query.from ? await orNotFound(getWorkflow(caller, { id: query.from })) : undefined;
  return (
    <WorkflowEditor
      pipelines={pipelines}
      initial={{
        name: run?.name ?? '',
        pipelineId: run?.pipelineId ?? query.pipelineId ?? pipelines[0]?.id ?? '',
        yaml: run ? (await getWorkflowYaml(caller, { id: run.id })).yaml : '',
      }}
      mayRun
      mayEdit
    />
  );
}
