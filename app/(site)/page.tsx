import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { Home } from '@/components/overview/home';
import { may } from '@/lib/core/access/roles';
import { listConnections } from '@/lib/operations/connections/read';
import { getOverview } from '@/lib/operations/overview/read';
import { ALL, pageCaller } from '@/lib/transport/page';
import { startAll } from '../actions/overview';
import { create } from '../actions/pipelines';

export const metadata: Metadata = { title: 'Pipelines' };

export default async function HomePage(): Promise<ReactNode> {
  const caller = await pageCaller('/');
  return (
    <Home
      initial={await getOverview(caller, {})}
      startAll={may(caller.role, 'run') ? startAll : undefined}
      setup={
        may(caller.role, 'configure')
          ? { create, connections: (await listConnections(caller, { ...ALL, builtIn: true })).items }
          : undefined
      }
    />
  );
}
