import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { ConnectionList } from '@/components/connections/connection-list';
import { may } from '@/lib/core/access/roles';
import { listConnections, listEngines } from '@/lib/operations/connections/read';
import { ALL, pageCaller } from '@/lib/transport/page';

export const metadata: Metadata = { title: 'Connections' };

export default async function ConnectionsPage(): Promise<ReactNode> {
  const caller = await pageCaller('/connections');
  return (
    <ConnectionList
      connections={(await listConnections(caller, ALL)).items}
      setup={may(caller.role, 'configure') ? await listEngines(caller, {}) : undefined}
      mayEditPolicy={may(caller.role, 'administer')}
    />
  );
}
