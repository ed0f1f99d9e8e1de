'use client';

import { useRouter } from 'next/navigation';
import { type ReactNode, useEffect } from 'react';
import type { UserView } from '@/lib/core/views';
import { Note } from '../ui/note';
import { useOnChange } from '../ui/use-change';
import { useRead, useRefresh } from '../ui/use-read';

/** Draws the page again when the account is no longer the one that it was drawn for. What was typed stays. */
export function AccountWatch({ email, role }: Pick<UserView, 'email' | 'role'>): ReactNode {
  const router = useRouter();
  const { data, error, dataUpdatedAt } = useRead<UserView>('/api/me', { every: 5000 });
  const changedAt = data && (data.role !== role || data.email !== email) && dataUpdatedAt;
  useEffect(() => {
    if (changedAt) router.refresh();
  }, [changedAt, router]);
  // Masks follow the role.
  useOnChange(role, useRefresh('/'));
  return (
    error?.code === 'UNAUTHENTICATED' && (
      <Note kind="warning" className="mb-4">
        You have been signed out.{' '}
        <a href="/login" target="_blank" className="font-medium underline">
          Sign in again in a new tab
        </a>
        , and this one goes on where it is.
      </Note>
    )
  );
}
