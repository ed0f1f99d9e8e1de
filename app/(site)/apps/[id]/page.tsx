import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { Overview } from '@/components/apps/overview';
import { type AppRoute, openApp } from './open-app';

export const metadata: Metadata = { title: 'App' };

export default async function Page({ params }: AppRoute): Promise<ReactNode> {
  const { app, editable, header } = await openApp((await params).id);
  return (
    <>
      {header}
      <Overview app={app} editable={editable} />
    </>
  );
}
