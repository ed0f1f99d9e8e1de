'use client';

import { KeyRound, Pencil, Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import { remove } from '@/app/actions/users';
import { roleLabels } from '@/lib/core/access/roles';
import type { UserView } from '@/lib/core/views';
import { deleteItem } from '../ui/confirm-dialog';
import { Dialog } from '../ui/dialog';
import { DialogButton } from '../ui/dialog-button';
import { Menu, type MenuItem } from '../ui/menu';
import { Badge } from '../ui/note';
import { PageHeader } from '../ui/page-header';
import { Table } from '../ui/table';
import { Time } from '../ui/time';
import { TokenList } from './token-list';
import { UserDialog } from './user-dialog';

function waysIn({ singleSignOn, hasPassword }: UserView): string {
  if (!singleSignOn) return 'Password';
  return hasPassword ? 'Single sign-on or password' : 'Single sign-on';
}

export function UserList({ users }: { users: UserView[] }): ReactNode {
  const menuOf = (user: UserView): MenuItem[] => [
    { label: 'Edit', icon: Pencil, dialog: (close) => <UserDialog saved={user} onClose={close} /> },
    {
      label: 'API tokens',
      icon: KeyRound,
      dialog: (close) => (
        <Dialog title="API tokens" description={`They act as ${user.email}.`} onClose={close}>
          <TokenList userId={user.id} />
        </Dialog>
      ),
    },
    deleteItem({
      title: `Delete ${user.email}?`,
      text: 'Their tokens stop working. Their runs stay in the history.',
      action: () => remove({ id: user.id }),
    }),
  ];
  return (
    <>
      <PageHeader title="Users" description="Who may sign in, and what their role allows.">
        <DialogButton look="primary" icon={Plus} dialog={(close) => <UserDialog onClose={close} />}>
          Add user
        </DialogButton>
      </PageHeader>
      <Table card columns={{ Email: '', Role: '', 'Signs in with': '', Added: '' }} actions="w-12">
        {users.map((user) => (
          <tr key={user.id}>
            <td className="font-medium wrap-anywhere">
              {user.email} {user.disabled && <Badge warning>Disabled</Badge>}
            </td>
            <td>{roleLabels[user.role]}</td>
            <td>{waysIn(user)}</td>
            <td className="text-soft">
              <Time value={user.createdAt} />
            </td>
            <td>
              <Menu label={`Actions for ${user.email}`} items={menuOf(user)} />
            </td>
          </tr>
        ))}
      </Table>
    </>
  );
}
