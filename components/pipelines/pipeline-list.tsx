'use client';

import { Plus, Workflow } from 'lucide-react';
import Link from 'next/link';
import { useRouter } from 'next/navigation';
import { type ReactNode, useState } from 'react';
import type { Action, ConnectionView, EntityView, PipelineView } from '@/lib/core/views';
import { countOf } from '@/lib/core/wording';
import { LastRun } from '../entities/last-run';
import { validatorLink } from '../links';
import { Button } from '../ui/button';
import { PageHeader } from '../ui/page-header';
import { EmptyState } from '../ui/states';
import { PipelineDialog } from './pipeline-dialog';
import { RouteLine } from './route-line';

interface Props {
  /** Each with its first few entities. */
  pipelines: { pipeline: PipelineView; entities: EntityView[] }[];
  connections: ConnectionView[];
  create?: Action<object, PipelineView>;
}

export function PipelineList({ pipelines, connections, create }: Props): ReactNode {
  const router = useRouter();
  const [adding, setAdding] = useState(false);
  return (
    <>
      <PageHeader
        title="Pipelines"
        description="Each joins a source to a target. Its entities are the table pairs to validate."
      >
        {create && (
          <Button look="primary" icon={Plus} onClick={() => setAdding(true)}>
            Add pipeline
          </Button>
        )}
      </PageHeader>
      {pipelines.length === 0 && (
        <EmptyState icon={Workflow} title="No pipelines yet">
          {create
            ? 'Add your two databases under Connections, then join them in a pipeline.'
            : 'A Manager can add one.'}
        </EmptyState>
      )}
      <div className="grid gap-4">
        {pipelines.map(({ pipeline, entities }) => (
          <section key={pipeline.id} className="card min-w-0">
            <div className="flex items-center gap-4 px-4 py-3">
              <h2 className="min-w-0 truncate text-[0.9375rem] font-semibold">
                <Link href={`/pipelines/${pipeline.id}`} className="hover:underline">
                  {pipeline.name}
                </Link>
              </h2>
              <RouteLine pipeline={pipeline} />
              <Link href={`/pipelines/${pipeline.id}`} className="link ml-auto whitespace-nowrap">
                {pipeline.entityCount > entities.length ? 'All ' : ''}
                {countOf(pipeline.entityCount, 'entity', 'entities')}
              </Link>
            </div>
            <ul>
              {entities.map((entity) => (
                <li key={entity.id} className="border-t">
                  <Link
                    href={validatorLink(entity)}
                    prefetch={false}
                    className="grid h-9 grid-cols-[16rem_1fr] items-center gap-4 px-4 hover:bg-sunken"
                  >
                    <span className="truncate font-mono text-xs">{entity.sourceTable}</span>
                    <LastRun run={entity.lastRun} />
                  </Link>
                </li>
              ))}
            </ul>
          </section>
        ))}
      </div>
      {create && adding && (
        <PipelineDialog
          connections={connections}
          save={create}
          onClose={() => setAdding(false)}
          onSaved={({ id }) => router.push(`/pipelines/${id}`)}
        />
      )}
    </>
  );
}
