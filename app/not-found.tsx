import type { ReactNode } from 'react';
import NotFound from './(site)/not-found';

export default function UnknownAddress(): ReactNode {
  return (
    <main className="mx-auto mt-[18vh] max-w-xl px-6">
      <NotFound />
    </main>
  );
}
