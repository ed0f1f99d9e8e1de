import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { EventsPage } from '@/components/scheduler/events-page';
import { triggers } from '@/lib/operations/scheduler/triggers';
import { ALL } from '@/lib/transport/page';
import { type Query, schedulerProps } from '../scheduler-props';

export const metadata: Metadata = { title: 'Events' };

export default async function Events({ searchParams }: { searchParams: Query }): Promise<ReactNode> {
  const { caller, ...shared } = await schedulerProps('/scheduler/events', searchParams);
  return <EventsPage {...shared} initial={await triggers.list(caller, ALL)} />;
}
