'use client';

import { type KeyboardEvent, type ReactNode, useRef, useState } from 'react';
import { useLeaveGuard } from '../ui/use-leave-guard';

interface Props {
  column: string;
  value: string | null;
  /** Resolves to whether the value was saved. */
  save: (value: string | null) => Promise<boolean>;
  onClose: () => void;
}

/** Lies over its cell. Enter or leaving saves, Escape cancels, and a refused value stays to be corrected. */
export function CellEditor({ column, value, save, onClose }: Props): ReactNode {
  const [typed, setTyped] = useState<string>();
  const [refused, setRefused] = useState<string>();
  const ending = useRef(false);
  const isChanged = typed !== undefined && typed !== (value ?? '');
  useLeaveGuard(isChanged);

  async function end(field: HTMLElement, keep: boolean): Promise<void> {
    if (ending.current) return;
    ending.current = true;
    if (keep && isChanged && !(await save(typed || null))) {
      ending.current = false;
      return setRefused(typed);
    }
    if (document.activeElement === field) field.closest('td')?.focus();
    onClose();
  }

  function onKeyDown(event: KeyboardEvent<HTMLElement>): void {
    const saves = event.key === 'Enter' && !event.shiftKey;
    if (event.nativeEvent.isComposing || (!saves && event.key !== 'Escape')) return;
    event.preventDefault();
    void end(event.currentTarget, saves);
  }

  return (
    <textarea
      autoFocus
      aria-label={`New value of ${column}`}
      aria-invalid={refused !== undefined && refused === typed}
      placeholder="NULL"
      spellCheck={false}
      wrap="off"
      className="absolute inset-0 size-full resize-none overflow-hidden bg-surface px-3 py-2 [text-align:inherit] text-ink -outline-offset-2! placeholder:text-soft"
      value={typed ?? value ?? ''}
      onChange={(event) => setTyped(event.target.value)}
      onFocus={(event) => typed === undefined && event.target.select()}
      onBlur={(event) => (typed === undefined || typed !== refused) && void end(event.target, true)}
      onKeyDown={onKeyDown}
    />
  );
}
