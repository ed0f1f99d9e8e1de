import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { addPage, removePage, savePage } from '@/app/actions/apps';
import { PageEditor } from '@/components/app-pages/page-editor';
import { NotAllowed } from '@/components/shell/not-allowed';
import { type AppRoute, openApp } from '../open-app';

export const metadata: Metadata = { title: 'Edit pages' };

export default async function Page({ params, searchParams }: AppRoute): Promise<ReactNode> {
  const { app, editable, header } = await openApp((await params).id, ['pages'], await searchParams);
  if (!editable) return <NotAllowed title="Edit pages" permission="configure" />;
  return (
    <>
      {header}
      <PageEditor {...{ app, addPage, savePage, removePage }} pageId={(await searchParams).page} />
    </>
  );
}
