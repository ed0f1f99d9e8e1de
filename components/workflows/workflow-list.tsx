'use client';

import { FileCode2, Play, Plus } from 'lucide-react';
import { useRouter } from 'next/navigation';
import type { ReactNode } from 'react';
import { start } from '@/app/actions/workflows';
import type { PipelineView } from '@/lib/core/views';
import { formatCount } from '@/lib/core/wording';
import type { SavedSummary } from '@/lib/core/workflow/saved';
import { Button, buttonClass } from '../ui/button';
import { Link } from '../ui/link';
import { Badge, Note } from '../ui/note';
import { PageHeader } from '../ui/page-header';
import { EmptyState } from '../ui/states';
import { Table } from '../ui/table';
import { Time } from '../ui/time';
import { useAction } from '../ui/use-action';
import { savedWorkflowLink, workflowRunLink } from './links';
import { WorkflowHistory } from './workflow-history';

interface Props {
  saved: SavedSummary[];
  pipelines: PipelineView[];
  mayRun: boolean;
  mayEdit: boolean;
}

export function WorkflowList({ saved, pipelines, mayRun, mayEdit }: Props): ReactNode {
  const router = useRouter();
  const run = useAction(start, ({ id }) => router.push(workflowRunLink(id)));
  return (
    <>
      <PageHeader
        title="Workflows"
        description="One YAML file checks many tables at three levels: schema, metrics and rows. A workflow never writes."
      >
        {mayEdit && (
          <Link href="/workflows/new" className={buttonClass('primary')}>
            <Plus aria-hidden className="size-4" />
            New workflow
          </Link>
        )}
      </PageHeader>
      <Note kind="error" className="mb-4">
        {run.message}
      </Note>
      {saved.length === 0 ? (
        <EmptyState icon={FileCode2} title="No saved workflows yet">
          {mayEdit
            ? 'New workflow can write the file for you from a pipeline. Once it is saved, Operators and schedules can run it.'
            : 'A Manager can write one and save it here.'}
        </EmptyState>
      ) : (
        <section aria-label="Saved workflows" className="card">
          <Table
            columns={{ 'Saved workflow': '', Pipeline: '', Tables: 'text-right', Changed: '' }}
            actions={mayRun ? 'w-0' : undefined}
          >
            {saved.map((workflow) => (
              <tr key={workflow.id}>
                <td className="wrap-anywhere">
                  <Link href={savedWorkflowLink(workflow.id)} className="link font-medium">
                    {workflow.name}
                  </Link>
                </td>
                <td className="wrap-anywhere">
                  {pipelines.find(({ id }) => id === workflow.pipelineId)?.name ?? (
                    <Badge warning>Deleted</Badge>
                  )}
                </td>
                <td className="text-right tabular-nums">{formatCount(workflow.tableCount)}</td>
                <td className="text-soft">
                  <Time value={workflow.updatedAt} /> · {workflow.updatedBy}
                </td>
                {mayRun && (
                  <td>
                    <Button
                      icon={Play}
                      aria-label={`Run ${workflow.name}`}
                      disabled={run.busy}
                      onClick={() => run.submit({ id: workflow.id })}
                    >
                      Run
                    </Button>
                  </td>
                )}
              </tr>
            ))}
          </Table>
        </section>
      )}
      <WorkflowHistory />
    </>
  );
}
