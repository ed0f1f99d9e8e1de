import { Lock } from 'lucide-react';
import type { ReactNode } from 'react';
import { PageHeader } from '../ui/page-header';
import { EmptyState } from '../ui/states';

export function NotAllowed({ title }: { title: string }): ReactNode {
  return (
    <>
      <PageHeader title={title} />
      <EmptyState icon={Lock} title="This page is for Super Admins">
        Ask one of them if you need something changed here.
      </EmptyState>
    </>
  );
}
