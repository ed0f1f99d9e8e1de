import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { Reconciliations } from '@/components/reconcile/reconciliations';
import { PageHeader } from '@/components/ui/page-header';
import { may } from '@/lib/core/access/roles';
import { pageCaller } from '@/lib/transport/page';

export const metadata: Metadata = { title: 'Reconciliations' };

export default async function ReconciliationsPage(): Promise<ReactNode> {
  const { role } = await pageCaller('/reconciliations');
  return (
    <>
      <PageHeader
        title="Reconciliations"
        description="All that was written to a target, also for entities and pipelines that have been deleted."
        trail={[['/data-comparison', 'Validator']]}
      />
      <div className="card">
        <Reconciliations bare of={{}} mayFix={may(role, 'reconcile')} />
      </div>
    </>
  );
}
