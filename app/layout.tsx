import '@fontsource-variable/inter';
import '@fontsource-variable/jetbrains-mono';
import './globals.css';
import type { Metadata } from 'next';
import { cookies } from 'next/headers';
import type { ReactNode } from 'react';
import { LeaveGuard } from '@/components/ui/use-leave-guard';

export const metadata: Metadata = {
  title: { default: 'Rowproof', template: '%s · Rowproof' },
  icons: '/icon.svg',
};

export default async function RootLayout({ children }: { children: ReactNode }): Promise<ReactNode> {
  return (
    <html lang="en" data-theme={(await cookies()).get('theme')?.value}>
      <body>
        <LeaveGuard />
        {children}
      </body>
    </html>
  );
}
