'use client';

import { Plus, Workflow } from 'lucide-react';
import { useRouter } from 'next/navigation';
import { type ReactNode, useState } from 'react';
import type { StatusPage } from '@/lib/core/overview';
import type { Action, ConnectionView, PipelineView } from '@/lib/core/views';
import { PipelineDialog } from '../pipelines/pipeline-dialog';
import { Button } from '../ui/button';
import { PageHeader } from '../ui/page-header';
import { EmptyState } from '../ui/states';
import { PipelineStatus } from './pipeline-status';
import { type Board, StatusBoard } from './status-board';

interface Props {
  initial: StatusPage;
  startAll?: Action<object>;
  setup?: { connections: ConnectionView[]; create: Action<object, PipelineView> };
}

/** A pipeline with no entity on this page is only a line, after the others. */
function cardsOf({ pipelines, items, narrowed, busy, validate }: Board): ReactNode {
  return pipelines
    .map((one) => ({ ...one, entities: items.filter(({ pipelineId }) => pipelineId === one.pipeline.id) }))
    .filter(({ entities }) => !narrowed || entities.length > 0)
    .sort((a, b) => Math.sign(b.entities.length) - Math.sign(a.entities.length))
    .map((one) => <PipelineStatus key={one.pipeline.id} {...one} busy={busy} onValidate={validate} />);
}

export function Home({ initial, startAll, setup }: Props): ReactNode {
  const router = useRouter();
  const [adding, setAdding] = useState(false);
  return (
    <>
      <PageHeader
        title="Pipelines"
        description="Each joins a source to a target. Its entities are the table pairs to validate."
      >
        {setup && (
          <Button look={initial.total > 0 ? 'plain' : 'primary'} icon={Plus} onClick={() => setAdding(true)}>
            Add pipeline
          </Button>
        )}
      </PageHeader>
      <StatusBoard {...{ initial, startAll }}>
        {(board) =>
          board.pipelines.length > 0 ? (
            cardsOf(board)
          ) : (
            <EmptyState icon={Workflow} title="No pipelines yet">
              {setup
                ? 'Add your two databases under Connections, then join them in a pipeline.'
                : 'A Manager can add one.'}
            </EmptyState>
          )
        }
      </StatusBoard>
      {setup && adding && (
        <PipelineDialog
          connections={setup.connections}
          save={setup.create}
          onClose={() => setAdding(false)}
          onSaved={({ id }) => router.push(`/pipelines/${id}`)}
        />
      )}
    </>
  );
}
