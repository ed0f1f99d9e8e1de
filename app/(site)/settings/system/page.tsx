import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { NotAllowed } from '@/components/shell/not-allowed';
import { RetentionForm } from '@/components/system/retention-form';
import { WorkerList } from '@/components/system/worker-list';
import { PageHeader } from '@/components/ui/page-header';
import { may } from '@/lib/core/access/roles';
import { formatCount } from '@/lib/core/wording';
import { getRetention } from '@/lib/operations/system/retention';
import { getSystem } from '@/lib/operations/system/status';
import { pageCaller } from '@/lib/transport/page';

export const metadata: Metadata = { title: 'System' };

export default async function SystemPage(): Promise<ReactNode> {
  const caller = await pageCaller('/settings/system');
  if (!may(caller.role, getSystem.permission)) return <NotAllowed title="System" />;
  const { version, storeBytes, workers } = await getSystem(caller, {});
  return (
    <>
      <PageHeader
        title="System"
        description={`Rowproof ${version}. The store takes ${formatCount(Math.ceil(storeBytes / 1e6))} MB.`}
      />
      <div className="grid grid-cols-1 gap-4">
        <WorkerList workers={workers} />
        <RetentionForm saved={await getRetention(caller, {})} />
      </div>
    </>
  );
}
