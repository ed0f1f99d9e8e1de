import type { Metadata } from 'next';
import { notFound } from 'next/navigation';
import type { ReactNode } from 'react';
import { GeneratedNode } from '@/components/query/generated-node';
import { NotAllowed } from '@/components/shell/not-allowed';
import type { Visit } from '@/lib/transport/page';
import { openApp } from '../../open-app';

export const metadata: Metadata = { title: 'Validation node' };

export default async function Page({ params }: Visit<'id' | 'node'>): Promise<ReactNode> {
  const { id, node } = await params;
  const { app, editable } = await openApp(id, ['nodes', node]);
  if (!app.generated || (node !== 'rules' && node !== 'errors')) notFound();
  if (!editable) return <NotAllowed title={app.generated[node]} permission="configure" />;
  return <GeneratedNode {...{ app, node }} name={app.generated[node]} />;
}
