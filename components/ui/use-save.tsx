'use client';

import { type MouseEvent, type ReactNode, useRef } from 'react';
import type { Action } from '@/lib/core/views';
import { StaleNote } from './stale-note';
import { type ActionState, useAction } from './use-action';

export interface Seen {
  version?: string;
}

export type SaveState<Input> = Omit<ActionState<Input>, 'message'> & { message: ReactNode };

/**
 * `useAction` for a form that edits something. Each save says which version the form was filled from: that of `saved`
 * when the form first showed, and then that of its own last save. `message` offers the ways on from a stale one.
 */
export function useSave<Input extends object, Output>(
  saved: Seen | undefined,
  action: Action<Input & Seen, Output>,
  onDone?: (output: Output) => void,
  showsField?: (field: string) => boolean,
  /** False where submitting the form does something other than this save. */
  { submitsForm = true } = {},
): SaveState<Input> {
  const seen = useRef(saved?.version);
  const overwritten = useRef<string>(undefined);
  const sent = useRef<Input>(undefined);
  const state = useAction(
    (input: Input & Seen) => {
      const version = overwritten.current ?? input.version ?? seen.current;
      sent.current = input;
      return action(version === undefined ? input : { ...input, version });
    },
    (output) => {
      overwritten.current = undefined;
      if (seen.current !== undefined) seen.current = (output as Seen | undefined)?.version ?? seen.current;
      onDone?.(output);
    },
    showsField,
  );
  const stale = state.failure?.stale;
  if (!stale) return state;

  function onOverwrite({ currentTarget: { form } }: MouseEvent<HTMLButtonElement>): void {
    overwritten.current = stale?.version;
    if (form && submitsForm) form.requestSubmit();
    else if (sent.current) state.submit(sent.current);
  }
  return { ...state, message: <StaleNote changes={stale.changes} onOverwrite={onOverwrite} /> };
}
