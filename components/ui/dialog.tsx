'use client';

import clsx from 'clsx';
import { X } from 'lucide-react';
import { Dialog as Primitive } from 'radix-ui';
import { type ReactNode, useState } from 'react';
import { Button } from './button';
import { Form } from './form';
import { Note } from './note';
import { useLeaveGuard } from './use-leave-guard';

const SIZES = { small: 'w-md', medium: 'w-xl', large: 'w-4xl' };

interface Props {
  title: string;
  description: ReactNode;
  size?: keyof typeof SIZES;
  /** The height stays put while the content changes, and the content sets its own padding. */
  steady?: boolean;
  error?: ReactNode;
  footer?: ReactNode;
  children?: ReactNode;
  onClose: () => void;
  onSubmit?: () => void;
}

/** Open for as long as it is mounted. The header and footer stay in view while the body scrolls. */
export function Dialog({
  title,
  description,
  size = 'medium',
  steady,
  error,
  footer,
  children,
  onClose,
  onSubmit,
}: Props): ReactNode {
  const [opener] = useState(() => (typeof document === 'undefined' ? null : document.activeElement));
  const [typed, setTyped] = useState(false);
  useLeaveGuard(typed && onSubmit !== undefined);
  return (
    <Primitive.Root open onOpenChange={onClose}>
      <Primitive.Portal>
        <Primitive.Overlay className="fixed inset-0 z-40 bg-shade" />
        <Primitive.Content
          // A stray click must not throw away what was typed.
          onInteractOutside={(event) => onSubmit && event.preventDefault()}
          onCloseAutoFocus={() => opener instanceof HTMLElement && opener.focus()}
          className={clsx(
            'card fixed top-[6vh] left-1/2 z-50 max-w-[94vw] -translate-x-1/2 shadow-2xl outline-none',
            SIZES[size],
          )}
        >
          <Form
            noValidate
            onInput={() => setTyped(true)}
            className={clsx('flex max-h-[88vh] flex-col', steady && 'h-[46rem]')}
            onSubmit={onSubmit}
          >
            <div className="px-5 pt-4 pr-14 pb-3">
              <Primitive.Title className="text-base font-semibold wrap-anywhere">{title}</Primitive.Title>
              <Primitive.Description className="wrap-anywhere text-soft">{description}</Primitive.Description>
            </div>
            {children && (
              <div
                className={clsx(
                  'flex min-h-0 flex-1 flex-col',
                  !steady && 'gap-4 overflow-y-auto px-5 pt-1 pb-5 *:shrink-0',
                )}
              >
                {children}
              </div>
            )}
            <Note kind="error" className="mx-5 mb-3">
              {error}
            </Note>
            {footer && <div className="flex items-center justify-end gap-2 border-t px-5 py-3">{footer}</div>}
          </Form>
          <Button
            look="quiet"
            icon={X}
            aria-label="Close"
            onClick={onClose}
            className="absolute top-3 right-3"
          />
        </Primitive.Content>
      </Primitive.Portal>
    </Primitive.Root>
  );
}

export function DialogButtons({
  label,
  busy,
  disabled,
  danger,
  onClose,
}: {
  label: string;
  busy: boolean;
  disabled?: boolean;
  danger?: boolean;
  onClose: () => void;
}): ReactNode {
  return (
    <>
      <Button onClick={onClose}>Cancel</Button>
      <Button type="submit" look={danger ? 'danger' : 'primary'} busy={busy} disabled={disabled}>
        {label}
      </Button>
    </>
  );
}
