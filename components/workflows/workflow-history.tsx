'use client';

import type { ReactNode } from 'react';
import { isActive } from '@/lib/core/run/summary';
import type { Page } from '@/lib/core/views';
import type { Execution } from '@/lib/core/workflow/results';
import { describeCounts, workflowVerdict } from '@/lib/core/workflow/verdict';
import { durationOf } from '../run-summary/run-summary';
import { ToneIcon } from '../run-summary/tone-icon';
import { Link } from '../ui/link';
import { Time } from '../ui/time';
import { workflowRunLink } from './links';
import { RemoteTable } from './paged-table';

const whileActive = (page: Page<Execution> | undefined): number =>
  page?.items.some(({ status }) => isActive(status)) ? 1500 : 10_000;

export function WorkflowHistory({ savedWorkflowId = '' }: { savedWorkflowId?: string }): ReactNode {
  return (
    <section aria-labelledby="workflow-history" className="card mt-5">
      <h2 id="workflow-history" className="border-b px-3 py-2.5 font-semibold">
        History
      </h2>
      <RemoteTable
        route={`/api/workflows?savedWorkflowId=${savedWorkflowId}`}
        every={whileActive}
        size={20}
        headers={['Status', 'Workflow', 'Started', 'Duration', 'By', 'Tables']}
        empty="Nothing has run yet. Runs from here, the command line and schedules all show in this list."
      >
        {(run) => {
          const { tone, label } = workflowVerdict(run);
          return (
            <tr key={run.id}>
              <td>
                <span className="flex items-center gap-2 font-medium">
                  <ToneIcon tone={tone} />
                  {label}
                </span>
              </td>
              <td className="wrap-anywhere">
                <Link href={workflowRunLink(run.id)} className="link font-medium">
                  {run.name}
                </Link>
              </td>
              <td>
                <Time value={run.startedAt} />
              </td>
              <td className="whitespace-nowrap text-soft tabular-nums">{durationOf(run)}</td>
              <td className="wrap-anywhere text-soft">{run.startedBy}</td>
              <td>{describeCounts(run)}</td>
            </tr>
          );
        }}
      </RemoteTable>
    </section>
  );
}
