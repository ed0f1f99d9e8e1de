import type { Metadata } from 'next';
import { notFound } from 'next/navigation';
import type { ReactNode } from 'react';
import { DatasetPage } from '@/components/apps/dataset-page';
import { UPLOADS } from '@/lib/core/uploads/connection';
import { listUploads } from '@/lib/operations/uploads/read';
import { ALL, type Visit } from '@/lib/transport/page';
import { openApp } from '../../open-app';

export const metadata: Metadata = { title: 'Dataset' };

export default async function Page({ params, searchParams }: Visit<'id' | 'datasetId'>): Promise<ReactNode> {
  const [{ id, datasetId }, { tab }] = [await params, await searchParams];
  const { caller, app, editable } = await openApp(id, ['datasets', datasetId], await searchParams);
  const dataset = app.datasets.find((own) => own.id === datasetId) ?? notFound();
  const uploads = editable && app.connectionId === UPLOADS ? (await listUploads(caller, ALL)).items : [];
  return (
    <DatasetPage
      app={app}
      dataset={dataset}
      upload={uploads.find(({ name }) => name === dataset.table)}
      tab={tab === 'rules' || tab === 'columns' ? tab : undefined}
      mayEdit={editable}
    />
  );
}
