import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { NotAllowed } from '@/components/shell/not-allowed';
import { UserList } from '@/components/users/user-list';
import { may } from '@/lib/core/access/roles';
import { listUsers } from '@/lib/operations/users/read';
import { ALL, pageCaller } from '@/lib/transport/page';

export const metadata: Metadata = { title: 'Users' };

export default async function UsersPage(): Promise<ReactNode> {
  const caller = await pageCaller('/users');
  if (!may(caller.role, listUsers.permission)) return <NotAllowed title="Users" />;
  return <UserList users={(await listUsers(caller, ALL)).items} />;
}
