'use client';

import { usePathname } from 'next/navigation';
import type { ReactNode } from 'react';
import { may, type Permission, type Role } from '@/lib/core/access/roles';
import { LinkTabs } from '../ui/link-tabs';

export const WITHIN_SETTINGS = /^\/(?:settings|users|audit)(?:\/|$)/;

const TABS: [href: string, label: string, Permission][] = [
  ['/settings/notifications', 'Notifications', 'view'],
  ['/users', 'Users', 'administer'],
  ['/settings/system', 'System', 'administer'],
  ['/audit', 'Audit log', 'administer'],
];

/** Heads every page of Settings, for a role that has more than one of them. */
export function SettingsTabs({ role }: { role: Role }): ReactNode {
  const path = usePathname();
  const tabs = TABS.filter(([, , permission]) => may(role, permission));
  if (!WITHIN_SETTINGS.test(path) || tabs.length < 2) return null;
  return <LinkTabs label="Settings" tabs={tabs.map(([href, label]) => [href, label])} />;
}
