'use client';

import { QueryClient, QueryClientProvider } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import type { Failure } from '@/lib/core/errors';

declare module '@tanstack/react-query' {
  interface Register {
    defaultError: Failure;
    queryKey: readonly [route: string, ...rest: unknown[]];
  }
}

const shared = {
  // Rowproof may be on this machine, which needs no network.
  networkMode: 'always',
  // An answer goes with its screen. Kept, it could show a verdict older than the one that the next page came with.
  gcTime: 0,
} as const;

/** Many reads query the user's databases, so none is repeated unless it asks to be. */
const defaultOptions = {
  queries: { ...shared, retry: false, refetchOnWindowFocus: false },
  mutations: shared,
};

export function ReadProvider({ children }: { children: ReactNode }): ReactNode {
  const [client] = useState(() => new QueryClient({ defaultOptions }));
  return <QueryClientProvider client={client}>{children}</QueryClientProvider>;
}
