'use client';

import { FileUp, Pencil } from 'lucide-react';
import { useRouter } from 'next/navigation';
import { type ReactNode, useState } from 'react';
import type { Dataset } from '@/lib/core/apps/definition';
import type { AppView } from '@/lib/core/apps/views';
import type { Versioned } from '@/lib/core/version';
import type { Action } from '@/lib/core/views';
import { DataTab } from '../data-grid/data-tab';
import { type RuleActions, RulesTab } from '../rules/rules-tab';
import { deleteItem } from '../ui/confirm-dialog';
import { DialogButton, type DialogOf } from '../ui/dialog-button';
import { type LinkTab, LinkTabs } from '../ui/link-tabs';
import { Menu } from '../ui/menu';
import { PageHeader } from '../ui/page-header';
import { UploadDialog } from '../uploads/upload-dialog';
import type { EditedUpload } from '../uploads/use-editing';
import { ColumnsTab } from './columns-tab';
import { appLink, withQuery } from './links';
import { NameDialog } from './name-dialog';

interface Props {
  app: AppView;
  dataset: Versioned<Dataset>;
  tab: 'rules' | 'columns' | undefined;
  /** Absent for a role that may not edit. */
  actions?: RuleActions & { saveDataset: Action<object, Versioned<Dataset>>; removeDataset: Action<object> };
  /** Set when its table is an upload, for a role that may edit. */
  edited?: EditedUpload;
}

export function DatasetPage({ app, dataset, tab, actions, edited }: Props): ReactNode {
  const router = useRouter();
  const [imports, setImports] = useState(0);
  const { id, technicalId } = dataset;
  const path = appLink(app.id, 'datasets', id);
  const tabs: LinkTab[] = [
    [path, 'Data'],
    [withQuery(path, { tab: 'rules' }), 'Rules'],
  ];
  if (actions) tabs.push([withQuery(path, { tab: 'columns' }), 'Columns']);
  const frozen = !actions && app.draftOpen && app.published;
  const reimport: DialogOf = (close) => (
    <UploadDialog
      replaced={edited?.upload}
      onClose={close}
      onImported={() => {
        setImports((count) => count + 1);
        close();
      }}
    />
  );
  const menu = actions && [
    {
      label: 'Rename',
      icon: Pencil,
      dialog: (close: () => void) => (
        <NameDialog
          title="Rename dataset"
          description="Rules and widgets follow the new name. Saved SQL that names it must be changed by hand."
          field="technicalId"
          initial={technicalId}
          saved={dataset}
          save={(name, seen) => actions.saveDataset({ id, technicalId: name, ...seen })}
          onClose={close}
        />
      ),
    },
    deleteItem({
      title: `Delete the dataset "${technicalId}"?`,
      text: 'Its rules and widgets go with it. The table in the database is not touched.',
      action: () => actions.removeDataset({ id }),
      onDone: () => router.push(appLink(app.id)),
    }),
  ];
  return (
    <>
      <PageHeader
        title={technicalId}
        description={`The table ${dataset.table} on ${app.connectionName}${frozen ? `, as published in version ${frozen.number}` : ''}.`}
        trail={[
          ['/apps', 'Apps'],
          [appLink(app.id), app.name],
        ]}
      >
        {edited && (
          <DialogButton icon={FileUp} dialog={reimport}>
            Import again
          </DialogButton>
        )}
        {menu && <Menu label="Dataset actions" items={menu} />}
      </PageHeader>
      <LinkTabs label="Dataset" tabs={tabs} current={withQuery(path, { tab })} />
      {tab === 'rules' ? (
        <RulesTab key={imports} datasetId={id} datasets={app.datasets} dataLink={path} actions={actions} />
      ) : tab === 'columns' && actions ? (
        <ColumnsTab
          key={`${imports} ${technicalId}`}
          dataset={dataset}
          ownIds={edited !== undefined}
          save={actions.saveDataset}
        />
      ) : (
        <DataTab key={imports} datasetId={id} snapshotId={frozen ? frozen.id : undefined} edited={edited} />
      )}
    </>
  );
}
