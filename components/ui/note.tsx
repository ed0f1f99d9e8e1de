import clsx from 'clsx';
import { CircleAlert, CircleCheck, Info, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { Plain } from './plain';

const KINDS = {
  error: { icon: CircleAlert, look: 'bg-bad-tint text-bad', role: 'alert' },
  warning: { icon: TriangleAlert, look: 'bg-warn-tint text-warn', role: 'status' },
  success: { icon: CircleCheck, look: 'bg-good-tint text-good', role: 'status' },
  info: { icon: Info, look: 'bg-sunken text-soft', role: undefined },
};

export function Note({
  kind,
  children,
  className,
}: {
  kind: keyof typeof KINDS;
  children: ReactNode;
  className?: string;
}): ReactNode {
  const { icon: Icon, look, role } = KINDS[kind];
  if (!children) return null;
  return (
    <div role={role} className={clsx('flex gap-2 rounded-md px-3 py-2', look, className)}>
      <Icon aria-hidden className="mt-0.5 size-4 shrink-0" />
      <div className="min-w-0 flex-1 wrap-anywhere">
        <Plain>{children}</Plain>
      </div>
    </div>
  );
}

export function Badge({ children, warning }: { children: ReactNode; warning?: boolean }): ReactNode {
  return (
    <span
      className={clsx(
        'inline-block rounded px-1.5 font-sans text-xs leading-5 whitespace-nowrap',
        warning ? 'bg-warn-tint text-warn' : 'bg-sunken text-soft',
      )}
    >
      {children}
    </span>
  );
}
