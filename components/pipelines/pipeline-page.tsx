'use client';

import { Pencil, Play, Plus, Table2, Trash2 } from 'lucide-react';
import { useRouter } from 'next/navigation';
import { type ReactNode, useState } from 'react';
import { isActive } from '@/lib/core/run/summary';
import type { Action, ConnectionView, EntityView, Page, PipelineView } from '@/lib/core/views';
import { AddEntitiesDialog } from '../entities/add-entities-dialog';
import { EntityTable } from '../entities/entity-table';
import { ReportButton } from '../evidence/export-menu';
import { Button } from '../ui/button';
import { ConfirmDialog } from '../ui/confirm-dialog';
import { Menu } from '../ui/menu';
import { Note } from '../ui/note';
import { PageHeader } from '../ui/page-header';
import { EmptyState } from '../ui/states';
import { useAction } from '../ui/use-action';
import { useRead } from '../ui/use-read';
import { PipelineDialog } from './pipeline-dialog';
import { RouteLine } from './route-line';

interface Props {
  pipeline: PipelineView;
  entities: EntityView[];
  startAll?: Action<object>;
  setup?: {
    connections: ConnectionView[];
    update: Action<object, PipelineView>;
    remove: Action<object>;
    addEntities: Action<object>;
    removeEntity: Action<object>;
  };
}

const every = (page: Page<EntityView> | undefined): number =>
  page?.items.some(({ lastRun }) => lastRun && isActive(lastRun.status)) ? 1000 : 15_000;

export function PipelinePage({ pipeline, entities: initial, startAll, setup }: Props): ReactNode {
  const router = useRouter();
  const live = useRead(`/api/pipelines/${pipeline.id}/entities?limit=5000`, { every });
  const entities = live.data?.items ?? initial;
  const [open, setOpen] = useState<'add' | 'edit' | 'delete' | EntityView>();
  const close = (): void => setOpen(undefined);
  const validateAll = useAction((action: Action<object>) => action({ pipelineId: pipeline.id }));

  return (
    <>
      <PageHeader
        title={pipeline.name}
        description={<RouteLine pipeline={pipeline} />}
        trail={[['/', 'Pipelines']]}
      >
        {entities.length > 0 && <ReportButton pipelineId={pipeline.id} />}
        {startAll && entities.length > 0 && (
          <Button icon={Play} busy={validateAll.busy} onClick={() => validateAll.submit(startAll)}>
            Validate all
          </Button>
        )}
        {setup && (
          <>
            <Button look="primary" icon={Plus} onClick={() => setOpen('add')}>
              Add entities
            </Button>
            <Menu
              label="Pipeline actions"
              items={[
                { label: 'Edit pipeline', icon: Pencil, onSelect: () => setOpen('edit') },
                { label: 'Delete pipeline', icon: Trash2, danger: true, onSelect: () => setOpen('delete') },
              ]}
            />
          </>
        )}
      </PageHeader>
      <Note kind="error" className="mb-4">
        {validateAll.message ?? live.error?.message}
      </Note>
      {entities.length === 0 ? (
        <EmptyState icon={Table2} title="No entities yet">
          An entity is one source table with its copy on the target.{' '}
          {setup ? 'Add entities finds the pairs and their keys for you.' : 'A Manager can add them.'}
        </EmptyState>
      ) : (
        <EntityTable entities={entities} mayRun={startAll !== undefined} onRemove={setup && setOpen} />
      )}

      {setup && open === 'add' && (
        <AddEntitiesDialog pipeline={pipeline} add={setup.addEntities} onClose={close} />
      )}
      {setup && open === 'edit' && (
        <PipelineDialog
          saved={pipeline}
          connections={setup.connections}
          save={setup.update}
          onClose={close}
        />
      )}
      {setup && open === 'delete' && (
        <ConfirmDialog
          title={`Delete ${pipeline.name}?`}
          label="Delete"
          action={() => setup.remove({ id: pipeline.id })}
          onClose={close}
          onDone={() => router.push('/')}
        >
          Its entities go with it. No table is touched.
        </ConfirmDialog>
      )}
      {setup && typeof open === 'object' && (
        <ConfirmDialog
          title={`Delete the entity ${open.sourceTable}?`}
          label="Delete"
          action={() => setup.removeEntity({ pipelineId: pipeline.id, id: open.id })}
          onClose={close}
        >
          Its key, mapping, filter and field functions go with it. No table is touched.
        </ConfirmDialog>
      )}
    </>
  );
}
