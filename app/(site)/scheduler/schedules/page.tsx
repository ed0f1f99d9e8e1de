import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { SchedulesPage } from '@/components/scheduler/schedules-page';
import { jobs } from '@/lib/operations/scheduler/jobs';
import { ALL } from '@/lib/transport/page';
import { type Query, schedulerProps } from '../scheduler-props';

export const metadata: Metadata = { title: 'Schedules' };

export default async function Schedules({ searchParams }: { searchParams: Query }): Promise<ReactNode> {
  const { caller, ...shared } = await schedulerProps('/scheduler/schedules', searchParams);
  return <SchedulesPage {...shared} initial={await jobs.list(caller, ALL)} />;
}
