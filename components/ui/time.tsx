'use client';

import { type ReactNode, useSyncExternalStore } from 'react';

const never = (): (() => void) => () => undefined;

/** In the reader's own zone, which the server does not know; until the page is live it shows UTC. */
export function Time({ value }: { value: string }): ReactNode {
  const live = useSyncExternalStore(
    never,
    () => true,
    () => false,
  );
  const date = new Date(value);
  const shifted = new Date(date.getTime() - (live ? date.getTimezoneOffset() * 60_000 : 0));
  return (
    <time dateTime={value} title={value} className="whitespace-nowrap tabular-nums">
      {shifted.toISOString().slice(0, 19).replace('T', ' ')}
    </time>
  );
}
