import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { SnapshotPage } from '@/components/apps/snapshot-page';
import { appRuns, appVersions } from '@/lib/operations/snapshots/history';
import { orNotFound, type Visit } from '@/lib/transport/page';
import { openApp } from '../../open-app';

export const metadata: Metadata = { title: 'App history' };

export default async function Page({ params, searchParams }: Visit<'id' | 'snapshotId'>): Promise<ReactNode> {
  const { id: appId, snapshotId: id } = await params;
  const { caller, app } = await openApp(appId, ['history', id], await searchParams);
  const run = await appRuns.get(caller, { appId, id }).catch(() => undefined);
  const snapshot = run ?? (await orNotFound(appVersions.get(caller, { appId, id })));
  return (
    <SnapshotPage {...{ app, snapshot }} kind={run ? 'Run' : 'Version'} nodeId={(await searchParams).node} />
  );
}
