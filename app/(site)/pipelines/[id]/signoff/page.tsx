import type { Metadata } from 'next';
import { notFound } from 'next/navigation';
import type { ReactNode } from 'react';
import { signoffLink } from '@/components/links';
import { SignoffPage } from '@/components/signoff/signoff-page';
import { PAGE_OF_TABLES } from '@/lib/core/signoff/board';
import { getPipeline } from '@/lib/operations/pipelines/read';
import { listSignoffTables } from '@/lib/operations/suites/board';
import { listSuites } from '@/lib/operations/suites/read';
import { orNotFound, pageCaller, type Visit } from '@/lib/transport/page';

export const metadata: Metadata = { title: 'Sign-off' };

export default async function Page({ params, searchParams }: Visit<'id'>): Promise<ReactNode> {
  const [{ id: pipelineId }, { suiteId }] = [await params, await searchParams];
  const caller = await pageCaller(signoffLink(pipelineId, suiteId));
  const pipeline = await orNotFound(getPipeline(caller, { id: pipelineId }));
  const id = suiteId || (await listSuites(caller, { pipelineId, signoff: true, limit: 1 })).items[0]?.id;
  const initial = id ? await orNotFound(listSignoffTables(caller, { id, limit: PAGE_OF_TABLES })) : undefined;
  if (initial && initial.pipelineId !== pipelineId) notFound();
  return <SignoffPage key={id} {...{ pipeline, initial }} role={caller.role} />;
}
