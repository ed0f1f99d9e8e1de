import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { AuditLog } from '@/components/audit/audit-log';
import { NotAllowed } from '@/components/shell/not-allowed';
import { may } from '@/lib/core/access/roles';
import { listAuditChoices } from '@/lib/operations/audit/read';
import { pageCaller, type Visit } from '@/lib/transport/page';

export const metadata: Metadata = { title: 'Audit log' };

export default async function AuditPage({ searchParams }: Visit): Promise<ReactNode> {
  const caller = await pageCaller(`/audit?${new URLSearchParams(await searchParams)}`);
  if (!may(caller.role, listAuditChoices.permission)) return <NotAllowed title="Audit log" />;
  return <AuditLog choices={await listAuditChoices(caller, {})} />;
}
