import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { Overview } from '@/components/apps/overview';
import type { Visit } from '@/lib/transport/page';
import { openApp } from './open-app';

export const metadata: Metadata = { title: 'App' };

export default async function Page({ params }: Visit<'id'>): Promise<ReactNode> {
  const { app, editable, header } = await openApp((await params).id);
  return (
    <>
      {header}
      <Overview app={app} editable={editable} />
    </>
  );
}
