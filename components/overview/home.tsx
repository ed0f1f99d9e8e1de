'use client';

import { Play, Plus, Workflow } from 'lucide-react';
import { useRouter, useSearchParams } from 'next/navigation';
import { type ReactNode, useState } from 'react';
import { isRunning, type Overview, syncStates } from '@/lib/core/overview';
import type { Action, ConnectionView, PipelineView } from '@/lib/core/views';
import { PipelineDialog } from '../pipelines/pipeline-dialog';
import { Button } from '../ui/button';
import { Note } from '../ui/note';
import { PageHeader } from '../ui/page-header';
import { EmptyState } from '../ui/states';
import { useAction } from '../ui/use-action';
import { useRead } from '../ui/use-read';
import { setAddress } from '../validator/use-runs';
import { PipelineStatus } from './pipeline-status';
import { SyncAnswer } from './sync-answer';

interface Props {
  initial: Overview;
  startAll?: Action<object>;
  setup?: { connections: ConnectionView[]; create: Action<object, PipelineView> };
}

const every = (overview: Overview | undefined): number =>
  overview?.pipelines.some(({ entities }) => entities.some(isRunning)) ? 1000 : 15_000;

export function Home({ initial, startAll, setup }: Props): ReactNode {
  const router = useRouter();
  const named = useSearchParams().get('state');
  const [adding, setAdding] = useState(false);
  const { data: { pipelines } = initial, error } = useRead('/api/overview', { every });
  const starting = useAction((call: () => ReturnType<Action<object>>) => call());
  const validate = (scope: object): (() => void) | undefined =>
    startAll && (() => starting.submit(() => startAll(scope)));

  const entities = pipelines.flatMap((pipeline) => pipeline.entities);
  const chosen = syncStates.find((state) => state === named);
  const shown = pipelines
    .map((one) => ({ ...one, entities: one.entities.filter(({ state }) => state === (chosen ?? state)) }))
    .filter((one) => !chosen || one.entities.length > 0);
  return (
    <>
      <PageHeader
        title="Pipelines"
        description="Each joins a source to a target. Its entities are the table pairs to validate."
      >
        {setup && (
          <Button
            look={entities.length > 0 ? 'plain' : 'primary'}
            icon={Plus}
            onClick={() => setAdding(true)}
          >
            Add pipeline
          </Button>
        )}
      </PageHeader>
      <div className="grid grid-cols-1 gap-4">
        <Note kind="error">
          {starting.message ?? (error && `This page may be out of date. ${error.message}`)}
        </Note>
        {pipelines.length === 0 && (
          <EmptyState icon={Workflow} title="No pipelines yet">
            {setup
              ? 'Add your two databases under Connections, then join them in a pipeline.'
              : 'A Manager can add one.'}
          </EmptyState>
        )}
        {entities.length > 0 && (
          <SyncAnswer {...{ entities, chosen }} onChoose={(state) => setAddress({ state: state ?? null })}>
            {startAll && (
              <Button look="primary" icon={Play} busy={starting.busy} onClick={validate({})}>
                Validate all
              </Button>
            )}
          </SyncAnswer>
        )}
        {chosen && entities.length > 0 && shown.length === 0 && (
          <p className="py-10 text-center text-soft">No entity is in this state now.</p>
        )}
        {shown.map((one) => (
          <PipelineStatus
            key={one.pipeline.id}
            {...one}
            busy={starting.busy}
            onValidate={validate({ pipelineId: one.pipeline.id })}
          />
        ))}
      </div>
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
