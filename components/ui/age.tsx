'use client';

import { type ReactNode, useSyncExternalStore } from 'react';

const TICK_MS = 15_000;
const UNITS = [
  ['day', 86_400],
  ['hour', 3600],
  ['minute', 60],
] as const;
const relative = new Intl.RelativeTimeFormat('en');

function everyTick(notify: () => void): () => void {
  const timer = setInterval(notify, TICK_MS);
  return () => clearInterval(timer);
}

function ageOf(value: string): string {
  const seconds = (Date.now() - Date.parse(value)) / 1000;
  const unit = UNITS.find(([, size]) => seconds >= size);
  return unit ? relative.format(-Math.floor(seconds / unit[1]), unit[0]) : 'just now';
}

/** How long ago, kept fresh. Until the page is live it shows the date. */
export function Age({ value }: { value: string }): ReactNode {
  const age = useSyncExternalStore(
    everyTick,
    () => ageOf(value),
    () => value.slice(0, 10),
  );
  return (
    <time dateTime={value} title={value} className="whitespace-nowrap tabular-nums">
      {age}
    </time>
  );
}
