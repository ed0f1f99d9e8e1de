import type { ReactNode } from 'react';

/** Takes the whole window below the top bar (see `globals.css`), so that only its parts scroll. */
export function Workspace({ top, children }: { top: ReactNode; children: ReactNode }): ReactNode {
  return (
    <div data-workspace className="flex min-h-0 flex-1 flex-col">
      <div className="flex h-12 shrink-0 items-center gap-2 border-b px-6">{top}</div>
      {children}
    </div>
  );
}
