import type { ReactNode } from 'react';
import { Bell } from '@/components/notifications/bell';
import { AccountWatch } from '@/components/shell/account-watch';
import { SettingsTabs } from '@/components/shell/settings-tabs';
import { TopBar } from '@/components/shell/top-bar';
import { Note } from '@/components/ui/note';
import { ReadProvider } from '@/components/ui/read-provider';
import { NO_WORKER } from '@/lib/core/system';
import { hasWorker } from '@/lib/operations/system/status';
import { visitor } from '@/lib/transport/page';
import { leave } from '../actions/sign-in';

/** Each page checks the sign-in itself, since only it knows where to return to. */
export default async function SiteLayout({ children }: { children: ReactNode }): Promise<ReactNode> {
  const caller = await visitor();
  return (
    <ReadProvider>
      {caller && (
        <TopBar email={caller.email} role={caller.role} signOut={leave}>
          <Bell />
        </TopBar>
      )}
      <main id="content" className="mx-auto max-w-[110rem] min-w-[60rem] px-6 pt-5 pb-6">
        {caller && <AccountWatch email={caller.email} role={caller.role} />}
        {caller && !(await hasWorker()) && (
          <Note kind="warning" className="mb-4">
            {NO_WORKER}
          </Note>
        )}
        {caller && <SettingsTabs role={caller.role} />}
        {children}
      </main>
    </ReadProvider>
  );
}
