'use client';

import type { ReactNode } from 'react';
import { isActive, type RunSummary } from '@/lib/core/run/summary';
import { Note } from '../ui/note';
import { PageHeader } from '../ui/page-header';
import { useRead } from '../ui/use-read';
import { type FixActions, RunResult } from './run-result';

const every = (run: RunSummary | undefined): number => (run && isActive(run.status) ? 500 : 5000);

/** A run that has no entity: a table of a workflow, or a run whose entity was deleted. */
export function LoneRun({ initial, fixing }: { initial: RunSummary; fixing?: FixActions }): ReactNode {
  const { jobId } = initial;
  const { data: run = initial, error } = useRead(`/data-comparison/runs/${jobId}`, { every });
  return (
    <>
      <PageHeader
        title={run.sourceTable}
        description={`On ${run.sourceName}, against ${run.targetTable ?? 'its copy'} on ${run.targetName}`}
      />
      <div className="grid grid-cols-1 gap-4">
        <Note kind="error">{error?.message}</Note>
        <RunResult {...{ run, fixing }} of={{ jobId }} superseded={false} />
      </div>
    </>
  );
}
