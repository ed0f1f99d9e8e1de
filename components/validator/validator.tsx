'use client';

import { Settings2, Table2 } from 'lucide-react';
import Link from 'next/link';
import type { ReactNode } from 'react';
import { may, type Role } from '@/lib/core/access/roles';
import type { RunSummary } from '@/lib/core/run/summary';
import type { Page } from '@/lib/core/views';
import { entityLink } from '../links';
import { buttonClass } from '../ui/button';
import { EmptyState } from '../ui/states';
import { EntityRuns, type RunActions } from './entity-runs';
import { type Picked, Pickers } from './pickers';

interface Props extends Picked {
  runs: Page<RunSummary>;
  role: Role;
  actions: RunActions;
}

export function Validator({ runs, role, actions, ...picked }: Props): ReactNode {
  const { pipelines, pipeline, entities, entity } = picked;
  const header = (button?: ReactNode): ReactNode => (
    <div className="flex items-end gap-3">
      <h1 className="mr-3 text-lg leading-8 font-semibold">Validator</h1>
      <Pickers {...picked} />
      <span className="flex-1" />
      {entity && (
        <Link href={entityLink(entity)} className={buttonClass('quiet')}>
          <Settings2 aria-hidden className="size-4" />
          Entity settings
        </Link>
      )}
      {button}
    </div>
  );
  if (pipeline && entity) {
    return (
      <EntityRuns
        key={entity.id}
        {...{ pipeline, entity, actions, header }}
        initialRuns={runs}
        may={{ run: may(role, 'run'), reconcile: may(role, 'reconcile'), configure: may(role, 'configure') }}
      />
    );
  }

  const unknown = pipeline ? entities.length > 0 : pipelines.length > 0;
  const action = !unknown && (
    <Link href={pipeline ? `/pipelines/${pipeline.id}` : '/'} className={buttonClass()}>
      {pipeline ? `Open ${pipeline.name}` : 'Open Pipelines'}
    </Link>
  );
  return (
    <div className="grid gap-4">
      {header()}
      <EmptyState
        icon={Table2}
        title={
          unknown ? `That ${pipeline ? 'entity' : 'pipeline'} does not exist` : 'Nothing to validate yet'
        }
        action={action}
      >
        {unknown
          ? 'It may have been deleted. Choose another above.'
          : pipeline
            ? 'This pipeline has no entities.'
            : 'Validator compares the entities of a pipeline, and there is no pipeline.'}
      </EmptyState>
    </div>
  );
}
