import { LoaderCircle, type LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';

export function EmptyState({
  icon: Icon,
  title,
  children,
  action,
}: {
  icon: LucideIcon;
  title: string;
  children: ReactNode;
  action?: ReactNode;
}): ReactNode {
  return (
    <div className="card flex flex-col items-center px-6 py-14 text-center">
      <span className="mb-3 rounded-full bg-sunken p-3">
        <Icon aria-hidden className="size-5 text-soft" />
      </span>
      <h2 className="text-base font-semibold">{title}</h2>
      <p className="mt-1 max-w-md text-soft">{children}</p>
      {action && <div className="mt-4">{action}</div>}
    </div>
  );
}

export function Loading({ children }: { children: ReactNode }): ReactNode {
  return (
    <p role="status" className="flex items-center justify-center gap-2 py-12 text-soft">
      <LoaderCircle aria-hidden className="size-4 animate-spin" />
      {children}
    </p>
  );
}

/** With no `fraction`, it only shows that work goes on. */
export function ProgressBar({ label, fraction }: { label: string; fraction: number | null }): ReactNode {
  const percent = fraction === null ? undefined : Math.min(99, Math.floor(fraction * 100));
  return (
    <div
      role="progressbar"
      aria-label={label}
      aria-valuenow={percent}
      className="h-1.5 overflow-hidden rounded-full bg-line"
    >
      <div
        className={
          percent === undefined
            ? 'h-full animate-pulse bg-accent-fill/40'
            : 'h-full bg-accent-fill transition-[width] duration-500'
        }
        style={{ width: `${percent ?? 100}%` }}
      />
    </div>
  );
}
