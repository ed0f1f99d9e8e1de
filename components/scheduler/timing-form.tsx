'use client';

import type { ReactNode } from 'react';
import type { FieldErrors } from '@/lib/core/errors';
import { cronOf, type DaysAndTime, type Timing, type Weekday, weekdays } from '@/lib/core/scheduler/timing';
import type { Preview } from '@/lib/core/scheduler/views';
import { capitalize } from '@/lib/core/wording';
import { Group, SelectField, TextField, Ticks } from '../ui/fields';
import { useSettled } from '../ui/use-change';
import type { Draft } from '../ui/use-draft';
import { useRead } from '../ui/use-read';
import { ZoneField } from '../ui/zone-field';
import { NextFirings, previewRoute } from './next-firings';

const TYPING_MS = 250;
const MONDAY_FIRST = [...weekdays.slice(1), weekdays[0]];
const MODES = [
  ['days', 'Days and time'],
  ['cron', 'Cron expression'],
] as const;

export interface TimingDraft {
  mode: 'days' | 'cron';
  days: Weekday[];
  time: string;
  cron: string;
  zone: string;
}

export function timingDraft(saved?: Timing): TimingDraft {
  const { days_of_week, hour, minute } = saved?.schedule ?? { hour: 2, minute: 0 };
  return {
    mode: saved?.schedule === null ? 'cron' : 'days',
    days: days_of_week ?? [],
    time: [hour, minute].map((part) => String(part).padStart(2, '0')).join(':'),
    cron: saved?.cron_expression ?? '0 2 * * *',
    zone: saved?.timezone_name ?? Intl.DateTimeFormat().resolvedOptions().timeZone,
  };
}

function scheduleOf({ days, time }: TimingDraft): DaysAndTime {
  const [hour = NaN, minute = NaN] = time ? time.split(':').map(Number) : [];
  return { days_of_week: days, hour, minute };
}

export function timingInput(draft: TimingDraft): Partial<Timing> {
  const when = draft.mode === 'days' ? { schedule: scheduleOf(draft) } : { cron_expression: draft.cron };
  return { ...when, timezone_name: draft.zone };
}

export function isTimingField(field: string): boolean {
  return /^(?:cron_expression|timezone_name|schedule\.(?:hour|minute))$/.test(field);
}

export function TimingForm({ draft, errors }: { draft: Draft<TimingDraft>; errors: FieldErrors }): ReactNode {
  const { values, bind, change } = draft;
  const { mode, time, zone } = values;
  const cron = mode === 'cron' ? values.cron.trim() : time && cronOf(scheduleOf(values));
  const settled = {
    cron_expression: useSettled(cron, TYPING_MS),
    timezone_name: useSettled(zone, TYPING_MS),
  };
  const complete = Boolean(settled.cron_expression && settled.timezone_name);
  const { data, error } = useRead<Preview>(complete ? previewRoute(settled) : null);
  const shown = data ? {} : { ...errors, ...error?.fields };

  return (
    <Group title="When" className="grid-cols-3">
      <SelectField
        label="Set by"
        choices={MODES}
        value={mode}
        onChange={(next) => change({ mode: next, cron: cron || values.cron })}
      />
      {mode === 'cron' ? (
        <TextField
          mono
          label="Cron expression"
          hint="Minute, hour, day of month, month, day of week."
          error={shown.cron_expression}
          {...bind('cron')}
        />
      ) : (
        <TextField
          type="time"
          label="Time"
          error={(shown['schedule.hour'] ?? shown['schedule.minute']) && 'Give an hour and a minute.'}
          {...bind('time')}
        />
      )}
      <ZoneField error={shown.timezone_name} {...bind('zone')} />
      {mode === 'days' && (
        <div role="group" aria-label="Days" className="col-span-3 flex flex-wrap gap-x-4">
          <Ticks choices={MONDAY_FIRST.map((day) => [day, capitalize(day)])} {...bind('days')} />
          <span className="text-soft">None means daily.</span>
        </div>
      )}
      <div role="status" className="col-span-3 min-h-14 rounded-md bg-sunken px-3 py-2">
        {data ? (
          <NextFirings preview={data} zone={settled.timezone_name} />
        ) : (
          <p className="text-soft">
            {error && !error.fields
              ? error.message
              : complete && !error
                ? 'Working out the next firings…'
                : 'The next five firings show here once the timing is valid.'}
          </p>
        )}
      </div>
    </Group>
  );
}
