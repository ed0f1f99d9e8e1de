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
  /** What the form calls. It gives the dialog its error and its two buttons, which come after `footer`. */
  action?: { busy: boolean; message: ReactNode };
  /** These three are of the submit button. */
  label?: string;
  danger?: boolean;
  disabled?: boolean;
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
  action,
  label = 'Save',
  danger,
  disabled,
  error = action?.message,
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
        <Primitive.Overlay className="fixed inset-0 z-50 bg-shade" />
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
            <div className="flex items-center justify-end gap-2 border-t px-5 py-3 empty:hidden">
              {footer}
              {action && <Button onClick={onClose}>Cancel</Button>}
              {action && (
                <Button
                  type="submit"
                  look={danger ? 'danger' : 'primary'}
                  busy={action.busy}
                  disabled={disabled}
                >
                  {label}
                </Button>
              )}
            </div>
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
