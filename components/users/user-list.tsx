'use client';

import { KeyRound, Pencil, Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import { roleLabels } from '@/lib/core/access/roles';
import type { Action, UserView } from '@/lib/core/views';
import { deleteItem } from '../ui/confirm-dialog';
import { Dialog } from '../ui/dialog';
import { DialogButton, type DialogOf } from '../ui/dialog-button';
import { Menu, type MenuItem } from '../ui/menu';
import { Badge } from '../ui/note';
import { PageHeader } from '../ui/page-header';
import { Table } from '../ui/table';
import { Time } from '../ui/time';
import { type TokenActions, TokenList } from './token-list';
import { UserDialog } from './user-dialog';

interface Props {
  users: UserView[];
  actions: Record<'create' | 'update' | 'remove', Action<object>>;
  tokens: TokenActions;
}

function waysIn({ singleSignOn, hasPassword }: UserView): string {
  if (!singleSignOn) return 'Password';
  return hasPassword ? 'Single sign-on or password' : 'Single sign-on';
}

export function UserList({ users, actions, tokens }: Props): ReactNode {
  const editor =
    (saved?: UserView): DialogOf =>
    (close) => <UserDialog saved={saved} save={saved ? actions.update : actions.create} onClose={close} />;
  const menuOf = (user: UserView): MenuItem[] => [
    { label: 'Edit', icon: Pencil, dialog: editor(user) },
    {
      label: 'API tokens',
      icon: KeyRound,
      dialog: (close) => (
        <Dialog title="API tokens" description={`They act as ${user.email}.`} onClose={close}>
          <TokenList userId={user.id} actions={tokens} />
        </Dialog>
      ),
    },
    deleteItem({
      title: `Delete ${user.email}?`,
      text: 'Their tokens stop working. Their runs stay in the history.',
      action: () => actions.remove({ id: user.id }),
    }),
  ];
  return (
    <>
      <PageHeader title="Users" description="Who may sign in, and what their role allows.">
        <DialogButton look="primary" icon={Plus} dialog={editor()}>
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
