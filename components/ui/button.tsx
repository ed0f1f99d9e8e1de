import clsx from 'clsx';
import { LoaderCircle, type LucideIcon } from 'lucide-react';
import type { ComponentProps, ReactNode } from 'react';

const LOOKS = {
  primary: 'bg-accent-fill text-on-fill enabled:hover:brightness-110',
  danger: 'bg-bad-fill text-on-fill enabled:hover:brightness-110',
  plain: 'border border-edge bg-surface hover:bg-sunken',
  quiet: 'text-soft hover:bg-sunken hover:text-ink',
};

export function buttonClass(look: keyof typeof LOOKS = 'plain', square = false): string {
  return clsx(
    'inline-flex h-8 shrink-0 cursor-pointer items-center justify-center gap-1.5 rounded-md font-medium whitespace-nowrap disabled:cursor-not-allowed disabled:opacity-50',
    square ? 'w-8' : 'px-3',
    LOOKS[look],
  );
}

interface Props extends ComponentProps<'button'> {
  look?: keyof typeof LOOKS;
  icon?: LucideIcon;
  busy?: boolean;
}

export function Button({ look, icon: Icon, busy, disabled, className, children, ...rest }: Props): ReactNode {
  return (
    <button
      type="button"
      disabled={disabled || busy}
      className={clsx(buttonClass(look, children === undefined), className)}
      {...rest}
    >
      {busy ? (
        <LoaderCircle aria-hidden className="size-4 animate-spin" />
      ) : (
        Icon && <Icon aria-hidden className="size-4" />
      )}
      {children}
    </button>
  );
}
