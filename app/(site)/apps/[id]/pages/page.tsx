import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { PageEditor } from '@/components/app-pages/page-editor';
import { NotAllowed } from '@/components/shell/not-allowed';
import type { Visit } from '@/lib/transport/page';
import { openApp } from '../open-app';

export const metadata: Metadata = { title: 'Edit pages' };

export default async function Page({ params, searchParams }: Visit<'id'>): Promise<ReactNode> {
  const { app, editable, header } = await openApp((await params).id, ['pages'], await searchParams);
  if (!editable) return <NotAllowed title="Edit pages" permission="configure" />;
  return (
    <>
      {header}
      <PageEditor app={app} pageId={(await searchParams).page} />
    </>
  );
}
