'use client';

import { CalendarClock } from 'lucide-react';
import type { ReactNode } from 'react';
import * as actions from '@/app/actions/jobs';
import type { JobView, Preview } from '@/lib/core/scheduler/views';
import { Time } from '../ui/time';
import { useOnChange } from '../ui/use-change';
import { useRead, useRefresh } from '../ui/use-read';
import { AutomationPage, type PageProps } from './automation-page';
import { JobDialog } from './job-dialog';
import { NextFirings, previewRoute } from './next-firings';

function Upcoming({ job }: { job: JobView }): ReactNode {
  const { data, error } = useRead<Preview>(job.enabled ? previewRoute(job) : null);
  useOnChange(job.next_run, useRefresh(previewRoute(job)));
  if (data) return <NextFirings preview={data} zone={job.timezone_name} />;
  return (
    <p className="text-soft">
      {job.enabled ? (error?.message ?? 'Working out the next firings…') : 'Disabled: only Run now fires it.'}
    </p>
  );
}

export function SchedulesPage(props: PageProps<JobView>): ReactNode {
  return (
    <AutomationPage
      {...props}
      actions={actions}
      kind="job"
      title="Schedules"
      description="Validation at set times, with a chain of events after it."
      icon={CalendarClock}
      Editor={JobDialog}
      actionsOf={(job) => [job, ...job.chained_events]}
      when={({ schedule_description, timezone_name, next_run }) => (
        <>
          {schedule_description} <span className="text-soft">({timezone_name})</span>
          {next_run && (
            <span className="block text-xs text-soft">
              Next: <Time value={next_run} /> your time
            </span>
          )}
        </>
      )}
      details={(job) => <Upcoming job={job} />}
    />
  );
}
