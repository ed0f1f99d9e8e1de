'use client';

import { Trash2 } from 'lucide-react';
import type { ReactNode } from 'react';
import type { ActionResult } from '@/lib/core/views';
import { Dialog } from './dialog';
import type { DialogOf } from './dialog-button';
import type { MenuItem } from './menu';
import { useAction } from './use-action';

interface Props<Output> {
  title: string;
  label: string;
  danger?: boolean;
  children: ReactNode;
  action: () => Promise<ActionResult<Output>>;
  onClose: () => void;
  /** It takes the place of `onClose` after a success. */
  onDone?: () => void;
  onResult?: (output: Output) => void;
}

export function ConfirmDialog<Output>(props: Props<Output>): ReactNode {
  const { title, label, danger = true, children, action, onClose, onDone = onClose, onResult } = props;
  const calling = useAction(action, (output) => {
    onResult?.(output);
    onDone();
  });
  return (
    <Dialog
      size="small"
      description={children}
      action={calling}
      onSubmit={() => calling.submit(undefined)}
      {...{ title, label, danger, onClose }}
    />
  );
}

type Question<Output> = Omit<Props<Output>, 'onClose' | 'children'> & { text: ReactNode };

export function confirmation<Output>({ text, ...question }: Question<Output>): DialogOf {
  return (close) => (
    <ConfirmDialog {...question} onClose={close}>
      {text}
    </ConfirmDialog>
  );
}

export function deleteItem(question: Omit<Question<unknown>, 'label'>): MenuItem {
  const label = 'Delete';
  return { label, icon: Trash2, danger: true, dialog: confirmation({ label, ...question }) };
}
