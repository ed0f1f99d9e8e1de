'use client';

import { Pencil, Plus, Table2, Trash2 } from 'lucide-react';
import { useRouter } from 'next/navigation';
import { type ReactNode, useState } from 'react';
import type { StatusPage } from '@/lib/core/overview';
import type { Action, ConnectionView, PipelineView } from '@/lib/core/views';
import { AddEntitiesDialog } from '../entities/add-entities-dialog';
import { type EntityRow, EntityTable } from '../entities/entity-table';
import { ReportButton } from '../evidence/export-menu';
import { CoverageLine } from '../overview/coverage';
import { StatusBoard } from '../overview/status-board';
import { Button } from '../ui/button';
import { ConfirmDialog } from '../ui/confirm-dialog';
import { Menu } from '../ui/menu';
import { PageHeader } from '../ui/page-header';
import { EmptyState } from '../ui/states';
import { PipelineDialog } from './pipeline-dialog';
import { RouteLine } from './route-line';

interface Props {
  pipeline: PipelineView;
  initial: StatusPage;
  startAll?: Action<object>;
  setup?: {
    connections: ConnectionView[];
    update: Action<object, PipelineView>;
    remove: Action<object>;
    addEntities: Action<object>;
    removeEntity: Action<object>;
  };
}

export function PipelinePage({ pipeline, initial, startAll, setup }: Props): ReactNode {
  const router = useRouter();
  const hasEntities = pipeline.entityCount > 0;
  const [open, setOpen] = useState<'add' | 'edit' | 'delete' | EntityRow>();
  const close = (): void => setOpen(undefined);

  return (
    <>
      <PageHeader
        title={pipeline.name}
        description={<RouteLine pipeline={pipeline} />}
        trail={[['/', 'Pipelines']]}
      >
        {hasEntities && <ReportButton pipelineId={pipeline.id} />}
        {setup && (
          <>
            <Button look={hasEntities ? 'plain' : 'primary'} icon={Plus} onClick={() => setOpen('add')}>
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
      <StatusBoard pipelineId={pipeline.id} {...{ initial, startAll }}>
        {({ items, total, pipelines }) =>
          total === 0 ? (
            <EmptyState icon={Table2} title="No entities yet" action={<CoverageLine of={pipelines} />}>
              An entity is one source table with its copy on the target.{' '}
              {setup ? 'Add entities finds the pairs and their keys for you.' : 'A Manager can add them.'}
            </EmptyState>
          ) : (
            <EntityTable entities={items} mayRun={startAll !== undefined} onRemove={setup && setOpen} />
          )
        }
      </StatusBoard>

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
