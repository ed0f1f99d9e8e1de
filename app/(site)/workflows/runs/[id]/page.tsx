import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { WorkflowRun } from '@/components/workflows/workflow-run';
import { may } from '@/lib/core/access/roles';
import { getWorkflow } from '@/lib/operations/workflows/read';
import { orNotFound, pageCaller, type Visit } from '@/lib/transport/page';

export const metadata: Metadata = { title: 'Workflow run' };

export default async function Page({ params, searchParams }: Visit<'id'>): Promise<ReactNode> {
  const { id } = await params;
  const caller = await pageCaller(`/workflows/runs/${id}?${new URLSearchParams(await searchParams)}`);
  return (
    <WorkflowRun
      key={id}
      initial={await orNotFound(getWorkflow(caller, { id }))}
      mayRun={may(caller.role, 'run')}
      mayEdit={may(caller.role, 'configure')}
    />
  );
}
