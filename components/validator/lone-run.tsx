'use client';

import type { ReactNode } from 'react';
import { isActive, type RunSummary } from '@/lib/core/run/summary';
import { signoffLink } from '../links';
import { Link } from '../ui/link';
import { Note } from '../ui/note';
import { useRead } from '../ui/use-read';
import { RunResult } from './run-result';
import { Workspace } from './workspace';

const every = (run: RunSummary | undefined): number => (run && isActive(run.status) ? 500 : 5000);

/** A run that has no entity: a table of a workflow or a sign-off, or a run whose entity was deleted. */
export function LoneRun({ initial, mayFix }: { initial: RunSummary; mayFix: boolean }): ReactNode {
  const { jobId } = initial;
  const { data: run = initial, error } = useRead(`/data-comparison/runs/${jobId}`, { every });
  const top = (
    <>
      <h1 className="truncate text-base font-semibold">{run.sourceTable}</h1>
      <p className="truncate text-soft">
        On {run.sourceName}, against {run.targetTable ?? 'its copy'} on {run.targetName}
      </p>
      {run.signoff && run.pipelineId && (
        <Link href={signoffLink(run.pipelineId, run.suiteId)} className="link ml-auto whitespace-nowrap">
          Back to the sign-off
        </Link>
      )}
    </>
  );
  return (
    <Workspace top={top}>
      <Note kind="error" className="rounded-none! px-6!">
        {error?.message}
      </Note>
      <RunResult {...{ run, mayFix }} of={{ jobId }} superseded={false} />
    </Workspace>
  );
}
