'use client';

import { FileUp } from 'lucide-react';
import { useRouter } from 'next/navigation';
import { type ReactNode, useState } from 'react';
import { removeDataset, saveDataset } from '@/app/actions/apps';
import type { Dataset } from '@/lib/core/apps/definition';
import type { AppView } from '@/lib/core/apps/views';
import type { UploadView } from '@/lib/core/uploads/views';
import type { Versioned } from '@/lib/core/version';
import { DataTab } from '../data-grid/data-tab';
import { RulesTab } from '../rules/rules-tab';
import { deleteItem } from '../ui/confirm-dialog';
import { DialogButton, type DialogOf } from '../ui/dialog-button';
import { type LinkTab, LinkTabs } from '../ui/link-tabs';
import { Menu } from '../ui/menu';
import { PageHeader } from '../ui/page-header';
import { UploadDialog } from '../uploads/upload-dialog';
import { ColumnsTab } from './columns-tab';
import { appLink, withQuery } from './links';
import { renameItem } from './name-dialog';

interface Props {
  app: AppView;
  dataset: Versioned<Dataset>;
  tab: 'rules' | 'columns' | undefined;
  mayEdit: boolean;
  /** Set when its table is an upload, for a role that may edit. */
  upload?: UploadView;
}

export function DatasetPage({ app, dataset, tab, mayEdit, upload }: Props): ReactNode {
  const router = useRouter();
  const [imports, setImports] = useState(0);
  const { id, technicalId } = dataset;
  const path = appLink(app.id, 'datasets', id);
  const tabs: LinkTab[] = [
    [path, 'Data'],
    [withQuery(path, { tab: 'rules' }), 'Rules'],
  ];
  if (mayEdit) tabs.push([withQuery(path, { tab: 'columns' }), 'Columns']);
  const frozen = !mayEdit && app.draftOpen && app.published;
  const reimport: DialogOf = (close) => (
    <UploadDialog
      replaced={upload}
      onClose={close}
      onImported={() => {
        setImports((count) => count + 1);
        close();
      }}
    />
  );
  const menu = mayEdit && [
    renameItem({
      title: 'Rename dataset',
      description: 'Rules and widgets follow the new name. Saved SQL that names it must be changed by hand.',
      field: 'technicalId',
      initial: technicalId,
      saved: dataset,
      save: (name, seen) => saveDataset({ id, technicalId: name, ...seen }),
    }),
    deleteItem({
      title: `Delete the dataset "${technicalId}"?`,
      text: 'Its rules and widgets go with it. The table in the database is not touched.',
      action: () => removeDataset({ id }),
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
        {upload && (
          <DialogButton icon={FileUp} dialog={reimport}>
            Import again
          </DialogButton>
        )}
        {menu && <Menu label="Dataset actions" items={menu} />}
      </PageHeader>
      <LinkTabs label="Dataset" tabs={tabs} current={withQuery(path, { tab })} />
      {tab === 'rules' ? (
        <RulesTab key={imports} datasetId={id} datasets={app.datasets} dataLink={path} mayEdit={mayEdit} />
      ) : tab === 'columns' && mayEdit ? (
        <ColumnsTab key={`${imports} ${technicalId}`} dataset={dataset} ownIds={upload !== undefined} />
      ) : (
        <DataTab
          key={imports}
          datasetId={id}
          snapshotId={frozen ? frozen.id : undefined}
          uploadId={upload?.id}
        />
      )}
    </>
  );
}
