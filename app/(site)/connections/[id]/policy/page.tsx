import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { InheritedRules } from '@/components/connections/inherited-rules';
import { PolicyEditor } from '@/components/connections/policy-editor';
import { NotAllowed } from '@/components/shell/not-allowed';
import { may } from '@/lib/core/access/roles';
import { listInheritedRules } from '@/lib/operations/access/inherited';
import { getPolicy } from '@/lib/operations/connections/policy';
import { getConnection } from '@/lib/operations/connections/read';
import { orNotFound, pageCaller, type Visit } from '@/lib/transport/page';

export const metadata: Metadata = { title: 'Data access policy' };

export default async function PolicyPage({ params }: Visit<'id'>): Promise<ReactNode> {
  const { id } = await params;
  const caller = await pageCaller(`/connections/${id}/policy`);
  if (!may(caller.role, getPolicy.permission)) return <NotAllowed title="Data access policy" />;
  return (
    <>
      <PolicyEditor
        connection={await orNotFound(getConnection(caller, { id }))}
        policy={await getPolicy(caller, { id })}
      />
      <InheritedRules rules={(await listInheritedRules(caller, { id })).items} />
    </>
  );
}
