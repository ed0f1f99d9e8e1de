'use client';

import { useRouter } from 'next/navigation';
import { useRef, useState, useTransition } from 'react';
import type { Failure, FieldErrors } from '@/lib/core/errors';
import { fieldLabel, withFieldNames } from '@/lib/core/plain/fields';
import type { Action } from '@/lib/core/views';
import { capitalize } from '@/lib/core/wording';
import { UNREACHABLE } from './rest';
import { useRefresh } from './use-read';

export interface ActionState<Input> {
  /** Does nothing while an earlier call is under way. Where one action serves several rows, `subject` tells them apart. */
  submit: (input: Input, subject?: string) => void;
  /** Lasts until the page shows the result, or has given way to the next. */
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
  const underWay = useRef(new Set<string>());
  const [calling, setCalling] = useState(false);
  const [drawing, draw] = useTransition();
  const [failure, setFailure] = useState<Failure>();

  async function call(input: Input, subject: string): Promise<void> {
    if (underWay.current.has(subject)) return;
    underWay.current.add(subject);
    setCalling(true);
    setFailure(undefined);
    const result = await action(input).catch(() => ({ ok: false, error: UNREACHABLE }) as const);
    underWay.current.delete(subject);
    setCalling(underWay.current.size > 0);
    if (!result.ok) return setFailure(result.error);
    onDone?.(result.value);
    draw(() => router.refresh());
    refresh();
  }

  const fields = failure?.fields ?? {};
  const shownAtField = Object.keys(fields).length > 0 && Object.keys(fields).every(showsField);
  return {
    submit: (input, subject = '') => void call(input, subject),
    busy: calling || drawing,
    failure,
    fields,
    message: shownAtField
      ? undefined
      : failure && withFieldNames(failure, (path) => capitalize(fieldLabel(path))),
  };
}
