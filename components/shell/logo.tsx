import type { ReactNode } from 'react';

export function Logo(): ReactNode {
  return (
    <span className="flex items-center gap-2 text-[0.9375rem] font-semibold tracking-tight">
      <img src="/icon.svg" alt="" width={22} height={22} />
      <span className="max-lg:sr-only">Rowproof</span>
    </span>
  );
}
