import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { PublishedPages } from '@/components/app-pages/published-pages';
import { getApp } from '@/lib/operations/apps/read';
import type { Visit } from '@/lib/transport/page';
import { openApp } from '../open-app';

export const metadata: Metadata = { title: 'Published pages' };

export default async function Page({ params, searchParams }: Visit<'id'>): Promise<ReactNode> {
  const { id } = await params;
  const { caller, header } = await openApp(id, ['published'], await searchParams);
  return (
    <>
      {header}
      <PublishedPages
        app={await getApp(caller, { id, published: true })}
        pageId={(await searchParams).page}
      />
    </>
  );
}
