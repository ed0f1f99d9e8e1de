'use client';

import { KeyRound, Pencil, Plus, Trash2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { roleLabels } from '@/lib/core/access/roles';
import type { Action, UserView } from '@/lib/core/views';
import { Button } from '../ui/button';
import { ConfirmDialog } from '../ui/confirm-dialog';
import { Dialog } from '../ui/dialog';
import { Menu } from '../ui/menu';
import { Badge } from '../ui/note';
import { PageHeader } from '../ui/page-header';
import { TableHead } from '../ui/table-head';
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
  const [open, setOpen] = useState<{ dialog: 'edit' | 'tokens' | 'delete'; user?: UserView }>();
  const close = (): void => setOpen(undefined);
  const chosen = open?.user;
  return (
    <>
      <PageHeader title="Users" description="Who may sign in, and what their role allows.">
        <Button look="primary" icon={Plus} onClick={() => setOpen({ dialog: 'edit' })}>
          Add user
        </Button>
      </PageHeader>
      <div className="card">
        <table className="data-table">
          <TableHead columns={{ Email: '', Role: '', 'Signs in with': '', Added: '' }} actions="w-12" />
          <tbody>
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
                  <Menu
                    label={`Actions for ${user.email}`}
                    items={[
                      { label: 'Edit', icon: Pencil, onSelect: () => setOpen({ dialog: 'edit', user }) },
                      {
                        label: 'API tokens',
                        icon: KeyRound,
                        onSelect: () => setOpen({ dialog: 'tokens', user }),
                      },
                      {
                        label: 'Delete',
                        icon: Trash2,
                        danger: true,
                        onSelect: () => setOpen({ dialog: 'delete', user }),
                      },
                    ]}
                  />
                </td>
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      {open?.dialog === 'edit' && (
        <UserDialog saved={chosen} save={chosen ? actions.update : actions.create} onClose={close} />
      )}
      {open?.dialog === 'tokens' && chosen && (
        <Dialog title="API tokens" description={`They act as ${chosen.email}.`} onClose={close}>
          <TokenList userId={chosen.id} actions={tokens} />
        </Dialog>
      )}
      {open?.dialog === 'delete' && chosen && (
        <ConfirmDialog
          title={`Delete ${chosen.email}?`}
          label="Delete"
          action={() => actions.remove({ id: chosen.id })}
          onClose={close}
        >
          Their tokens stop working. Their runs stay in the history.
        </ConfirmDialog>
      )}
    </>
  );
}
