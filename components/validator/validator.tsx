'use client';

import { Settings2, Table2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { may, type Role } from '@/lib/core/access/roles';
import type { RunSummary } from '@/lib/core/run/summary';
import type { Page } from '@/lib/core/views';
import { entityLink } from '../links';
import { Reconciliations } from '../reconcile/reconciliations';
import { buttonClass } from '../ui/button';
import { Link } from '../ui/link';
import { EmptyState } from '../ui/states';
import { EntityRuns } from './entity-runs';
import { type Picked, Pickers } from './pickers';
import { Workspace } from './workspace';

interface Props extends Picked {
  runs: Page<RunSummary>;
  role: Role;
}

export function Validator({ runs, role, ...picked }: Props): ReactNode {
  const { pipelines, pipeline, entities, entity } = picked;
  const top = (
    <>
      <h1 className="mr-2 text-base font-semibold">Validator</h1>
      <Pickers {...picked} />
      <span className="flex-1" />
      {entity && (
        <Link href={entityLink(entity)} className={buttonClass('quiet')}>
          <Settings2 aria-hidden className="size-4" />
          Entity settings
        </Link>
      )}
    </>
  );
  if (pipeline && entity) {
    return (
      <EntityRuns
        key={entity.id}
        {...{ pipeline, entity, top }}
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
    <Workspace top={top}>
      <div className="grid gap-4 overflow-y-auto p-6">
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
        <Reconciliations of={{}} mayFix={may(role, 'reconcile')} />
      </div>
    </Workspace>
  );
}
