'use client';

import { TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { Button } from '@/components/ui/button';
import { EmptyState } from '@/components/ui/states';

export default function ErrorPage(): ReactNode {
  return (
    <main className="mx-auto mt-[18vh] max-w-xl px-6">
      <h1 className="sr-only">Error</h1>
      <EmptyState
        icon={TriangleAlert}
        title="This page could not be shown"
        action={<Button onClick={() => location.reload()}>Try again</Button>}
      >
        Nothing was changed. The log of Rowproof has the details.
      </EmptyState>
    </main>
  );
}
