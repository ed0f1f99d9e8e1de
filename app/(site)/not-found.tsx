import { SearchX } from 'lucide-react';
import type { ReactNode } from 'react';
import { buttonClass } from '@/components/ui/button';
import { Link } from '@/components/ui/link';
import { EmptyState } from '@/components/ui/states';

export default function NotFound(): ReactNode {
  const home = (
    <Link href="/" className={buttonClass()}>
      Open Pipelines
    </Link>
  );
  return (
    <>
      <h1 className="sr-only">Not found</h1>
      <EmptyState icon={SearchX} title="There is nothing at this address" action={home}>
        It may have been deleted.
      </EmptyState>
    </>
  );
}
