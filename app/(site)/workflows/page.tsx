import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { WorkflowList } from '@/components/workflows/workflow-list';
import { may } from '@/lib/core/access/roles';
import { listPipelines } from '@/lib/operations/pipelines/read';
import { listSavedWorkflows } from '@/lib/operations/workflow-files/read';
import { ALL, pageCaller } from '@/lib/transport/page';

export const metadata: Metadata = { title: 'Workflows' };

export default async function WorkflowsPage(): Promise<ReactNode> {
  const caller = await pageCaller('/workflows');
  return (
    <WorkflowList
      saved={(await listSavedWorkflows(caller, ALL)).items}
      pipelines={(await listPipelines(caller, ALL)).items}
      mayRun={may(caller.role, 'run')}
      mayEdit={may(caller.role, 'configure')}
    />
  );
}
