import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { AppList } from '@/components/apps/app-list';
import { may } from '@/lib/core/access/roles';
import { listApps } from '@/lib/operations/apps/read';
import { listConnections } from '@/lib/operations/connections/read';
import { ALL, pageCaller } from '@/lib/transport/page';

export const metadata: Metadata = { title: 'Apps' };

export default async function Page(): Promise<ReactNode> {
  const caller = await pageCaller('/apps');
  return (
    <AppList
      apps={(await listApps(caller, ALL)).items}
      connections={(await listConnections(caller, { ...ALL, builtIn: true })).items}
      mayEdit={may(caller.role, 'configure')}
    />
  );
}
