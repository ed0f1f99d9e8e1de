import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { History } from '@/components/apps/history';
import type { Visit } from '@/lib/transport/page';
import { openApp } from '../open-app';

export const metadata: Metadata = { title: 'App history' };

export default async function Page({ params }: Visit<'id'>): Promise<ReactNode> {
  const { app, editable, header } = await openApp((await params).id, ['history']);
  return (
    <>
      {header}
      <History appId={app.id} kind="run" mayEdit={editable} />
      <History key={app.published?.id} appId={app.id} kind="version" mayEdit={editable} />
    </>
  );
}
