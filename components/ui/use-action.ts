'use client';

import { useRouter } from 'next/navigation';
import { useState } from 'react';
import type { Failure, FieldErrors } from '@/lib/core/errors';
import type { Action } from '@/lib/core/views';
import { UNREACHABLE } from './rest';
import { useRefresh } from './use-read';

export interface ActionState<Input> {
  submit: (input: Input) => void;
  busy: boolean;
  failure: Failure | undefined;
  fields: FieldErrors;
  /** The failure's message, unless one of the form's own fields shows it. */
  message: string | undefined;
}

/** Calls a server action, and refreshes the page and its live reads when it succeeds. */
export function useAction<Input, Output>(
  action: Action<Input, Output>,
  onDone?: (output: Output) => void,
  showsField: (field: string) => boolean = () => false,
): ActionState<Input> {
  const router = useRouter();
  const refresh = useRefresh();
  const [busy, setBusy] = useState(false);
  const [failure, setFailure] = useState<Failure>();

  async function call(input: Input): Promise<void> {
    setBusy(true);
    setFailure(undefined);
    const result = await action(input).catch(() => ({ ok: false, error: UNREACHABLE }) as const);
    setBusy(false);
    if (!result.ok) return setFailure(result.error);
    onDone?.(result.value);
    router.refresh();
    refresh();
  }

  const fields = failure?.fields ?? {};
  const shownAtField = Object.keys(fields).length > 0 && Object.keys(fields).every(showsField);
  return {
    submit: (input) => void call(input),
    busy,
    failure,
    fields,
    message: shownAtField ? undefined : failure?.message,
  };
}
