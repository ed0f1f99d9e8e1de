'use client';

import type { ReactNode } from 'react';
import type { Timing } from '@/lib/core/scheduler/timing';
import type { Preview } from '@/lib/core/scheduler/views';
import { offsetAt } from '@/lib/core/values/zone';

export function previewRoute({ cron_expression, timezone_name }: Omit<Timing, 'schedule'>): string {
  return `/api/jobs/preview?${new URLSearchParams({ cron_expression, timezone_name })}`;
}

/** What clocks in the zone show, with the weekday. */
function inZone(time: string, zone: string): string {
  const instant = Date.parse(time);
  const wall = new Date(instant + offsetAt(zone, instant / 1000) * 1000);
  return `${wall.toUTCString().slice(0, 3)} ${wall.toISOString().slice(0, 19).replace('T', ' ').replace(/:00$/, '')}`;
}

export function NextFirings({ preview, zone }: { preview: Preview; zone: string }): ReactNode {
  return (
    <>
      <p className="font-medium">
        {preview.schedule_description} <span className="font-normal text-soft">({zone})</span>
      </p>
      <ol
        aria-label="Next five firings"
        className="mt-1 flex flex-wrap gap-x-5 text-xs text-soft tabular-nums"
      >
        {preview.next_runs.map((time) => (
          <li key={time}>
            <time dateTime={time}>{inZone(time, zone)}</time>
          </li>
        ))}
      </ol>
    </>
  );
}
