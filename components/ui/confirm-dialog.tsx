'use client';

import type { ReactNode } from 'react';
import type { ActionResult } from '@/lib/core/views';
import { Dialog, DialogButtons } from './dialog';
import { useAction } from './use-action';

interface Props {
  title: string;
  label: string;
  children: ReactNode;
  action: () => Promise<ActionResult<unknown>>;
  onClose: () => void;
  onDone?: () => void;
}

export function ConfirmDialog({
  title,
  label,
  children,
  action,
  onClose,
  onDone = onClose,
}: Props): ReactNode {
  const { submit, busy, message } = useAction(action, onDone);
  return (
    <Dialog
      size="small"
      title={title}
      description={children}
      error={message}
      onClose={onClose}
      onSubmit={() => submit(undefined)}
      footer={<DialogButtons danger {...{ label, busy, onClose }} />}
    />
  );
}
