import type { ReactNode } from 'react';
import { AppHeader } from '@/components/apps/app-header';
import { appLink, withQuery } from '@/components/apps/links';
import { may } from '@/lib/core/access/roles';
import type { AppView } from '@/lib/core/apps/views';
import { getApp } from '@/lib/operations/apps/read';
import type { Caller } from '@/lib/operations/operation';
import { orNotFound, pageCaller } from '@/lib/transport/page';

interface OpenApp {
  caller: Caller;
  app: AppView;
  editable: boolean;
  header: ReactNode;
}

/** What every page of an app starts with. `path`, below the app's, and `query` are where a sign-in returns to. */
export async function openApp(
  id: string,
  path: string[] = [],
  query: Record<string, string> = {},
): Promise<OpenApp> {
  const caller = await pageCaller(withQuery(appLink(id, ...path), query));
  const app = await orNotFound(getApp(caller, { id }));
  const editable = may(caller.role, 'configure');
  const header = <AppHeader app={app} mayRun={may(caller.role, 'run')} mayEdit={editable} />;
  return { caller, app, editable, header };
}
