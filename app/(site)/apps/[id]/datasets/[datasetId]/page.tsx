import type { Metadata } from 'next';
import { notFound } from 'next/navigation';
import type { ReactNode } from 'react';
import { addRule, removeDataset, removeRule, saveDataset, saveRule } from '@/app/actions/apps';
import { DatasetPage } from '@/components/apps/dataset-page';
import { type AppRoute, openApp } from '../../open-app';

export const metadata: Metadata = { title: 'Dataset' };

export default async function Page({
  params,
  searchParams,
}: AppRoute<{ datasetId: string }>): Promise<ReactNode> {
  const [{ id, datasetId }, { tab }] = [await params, await searchParams];
  const { app, editable } = await openApp(id, ['datasets', datasetId], await searchParams);
  return (
    <DatasetPage
      app={app}
      dataset={app.datasets.find((dataset) => dataset.id === datasetId) ?? notFound()}
      tab={tab === 'rules' || tab === 'columns' ? tab : undefined}
      actions={editable ? { addRule, saveRule, removeRule, saveDataset, removeDataset } : undefined}
    />
  );
}
