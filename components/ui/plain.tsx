'use client';

import { createContext, type ReactNode, use, useState } from 'react';
import { piecesOf } from '@/lib/core/plain/message';
import { controlLabels } from '@/lib/core/plain/phrases';
import { optionNames } from '@/lib/core/run/option-fields';
import type { RunOptions } from '@/lib/core/run/options';

/** Given by a page that can open the options dialog at an option. */
export const OpenOption = createContext<((option: keyof RunOptions) => void) | undefined>(undefined);

/** A message of the server's in plain words. What is not text passes through. */
export function Plain({ children }: { children: ReactNode }): ReactNode {
  if (typeof children !== 'string') return children;
  return piecesOf(children).map((piece, index) =>
    typeof piece === 'string' ? piece : <Control key={index} name={piece.control} />,
  );
}

/** Links to the field of that name in its own form, or else in the options dialog. */
function Control({ name }: { name: string }): ReactNode {
  const open = use(OpenOption);
  const [field, setField] = useState<HTMLElement | null>();
  const option = optionNames.find((one) => one === name);
  const go = field ? () => field.focus() : open && option && (() => open(option));
  return (
    <span
      ref={(span) =>
        void (span && setField(span.closest('form')?.querySelector<HTMLElement>(`[name="${name}"]`)))
      }
    >
      {go ? (
        <button
          type="button"
          onClick={go}
          className="cursor-pointer text-left font-medium underline underline-offset-2"
        >
          {controlLabels[name]}
        </button>
      ) : (
        `“${controlLabels[name]}”`
      )}
    </span>
  );
}
