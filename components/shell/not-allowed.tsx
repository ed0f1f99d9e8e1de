import { Lock } from 'lucide-react';
import type { ReactNode } from 'react';
import { lowestRoleFor, type Permission, roleLabels } from '@/lib/core/access/roles';
import { PageHeader } from '../ui/page-header';
import { EmptyState } from '../ui/states';

export function NotAllowed({
  title,
  permission = 'administer',
}: {
  title: string;
  permission?: Permission;
}): ReactNode {
  return (
    <>
      <PageHeader title={title} />
      <EmptyState icon={Lock} title={`This page is for ${roleLabels[lowestRoleFor(permission)]}s`}>
        Ask one of them if you need something changed here.
      </EmptyState>
    </>
  );
}
