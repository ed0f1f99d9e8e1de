'use client';

import { Plus, Workflow } from 'lucide-react';
import { useRouter } from 'next/navigation';
import { type ReactNode, useState } from 'react';
import type { EntityStatus, StatusPage } from '@/lib/core/overview';
import type { Action, ConnectionView, PipelineView } from '@/lib/core/views';
import { PipelineDialog } from '../pipelines/pipeline-dialog';
import { Button } from '../ui/button';
import { PageHeader } from '../ui/page-header';
import { EmptyState } from '../ui/states';
import { PipelineStatus } from './pipeline-status';
import { type Board, StatusBoard } from './status-board';

const FEW_ROWS = 5;

interface Props {
  initial: StatusPage;
  startAll?: Action<object>;
  setup?: { connections: ConnectionView[]; create: Action<object, PipelineView> };
}

/** A long list of entities in sync must not push another pipeline's trouble out of view. One with no entity on this page is last. */
function placeOf(entities: EntityStatus[]): number {
  const clean = entities.filter(({ state }) => state === 'match').length;
  if (entities.length === 0) return 3;
  return clean === entities.length ? 2 : Number(clean > FEW_ROWS);
}

function cardsOf({ pipelines, items, narrowed, busy, validate }: Board): ReactNode {
  return pipelines
    .map((one) => ({ ...one, entities: items.filter(({ pipelineId }) => pipelineId === one.pipeline.id) }))
    .filter(({ entities }) => !narrowed || entities.length > 0)
    .sort((a, b) => placeOf(a.entities) - placeOf(b.entities))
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
