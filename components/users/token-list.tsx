'use client';

import { type ReactNode, useState } from 'react';
import { addToken, removeToken } from '@/app/actions/users';
import type { Page, TokenView } from '@/lib/core/views';
import { Button } from '../ui/button';
import { TextField } from '../ui/fields';
import { Note } from '../ui/note';
import { Time } from '../ui/time';
import { useAction } from '../ui/use-action';
import { useRead } from '../ui/use-read';

export function TokenList({ userId }: { userId: string }): ReactNode {
  const { data, error, refetch } = useRead<Page<TokenView>>(`/api/users/${userId}/tokens`);
  const [name, setName] = useState('');
  const [doomed, setDoomed] = useState<string>();
  const [fresh, setFresh] = useState<string>();
  const show = (token?: string): void => {
    setFresh(token);
    setName('');
    void refetch();
  };
  const create = useAction(
    addToken,
    ({ token }) => show(token),
    (field) => field === 'name',
  );
  const remove = useAction(removeToken, () => show());
  return (
    <div className="grid gap-3">
      <div className="flex items-start gap-2">
        <TextField
          bare
          label="Token name"
          placeholder="What it is for"
          className="flex-1"
          error={create.fields.name}
          value={name}
          onChange={setName}
          onKeyDown={(event) => event.key === 'Enter' && !create.busy && create.submit({ userId, name })}
        />
        <Button busy={create.busy} onClick={() => create.submit({ userId, name })}>
          Create token
        </Button>
      </div>
      <Note kind="error">{create.message ?? remove.message ?? error?.message}</Note>
      {fresh && (
        <Note kind="success">
          Copy it now: it is not shown again.
          <code className="mt-1 block text-xs text-ink select-all">{fresh}</code>
        </Note>
      )}
      {data?.total === 0 && <p className="text-soft">No tokens yet.</p>}
      <ul className="empty:hidden">
        {data?.items.map((token) => (
          <li key={token.id} className="flex h-10 items-center gap-3 border-t">
            <span className="flex-1 truncate font-medium">{token.name}</span>
            <span className="text-xs text-soft">
              <Time value={token.createdAt} />
            </span>
            <Button
              look={doomed === token.id ? 'danger' : 'quiet'}
              aria-label={`${doomed === token.id ? 'Confirm revoking' : 'Revoke'} ${token.name}`}
              onBlur={() => setDoomed(undefined)}
              onClick={() =>
                doomed === token.id ? remove.submit({ userId, id: token.id }, token.id) : setDoomed(token.id)
              }
            >
              {doomed === token.id ? 'Revoke for good' : 'Revoke'}
            </Button>
          </li>
        ))}
      </ul>
    </div>
  );
}
