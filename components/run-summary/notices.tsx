'use client';

import { type ReactNode, useState } from 'react';
import type { Notice } from '@/lib/core/run/notice';
import { countOf } from '@/lib/core/wording';

const FIRST_FEW = 3;

/** Those that limit the verdict come first. */
const URGENCY: Notice['code'][] = [
  'TOLERATED_VALUES',
  'COLUMN_SKIPPED',
  'ROWS_FILTERED',
  'KEYLESS_COMPARISON',
  'STILL_CHANGING',
  'REVERIFY_INCOMPLETE',
  'FIX_UNDONE',
  'TABLE_WRITTEN',
  'DIFFERENCES_NOT_KEPT',
];

export function Notices({ notices }: { notices: Notice[] }): ReactNode {
  const [all, setAll] = useState(false);
  if (notices.length === 0) return null;
  const sorted = notices.toSorted((a, b) => URGENCY.indexOf(b.code) - URGENCY.indexOf(a.code));
  const urgent = notices.filter(({ code }) => URGENCY.includes(code)).length;
  const few = Math.max(FIRST_FEW, Math.min(urgent, 6));
  const shown = all || notices.length === few + 1 ? sorted : sorted.slice(0, few);
  return (
    <div className="text-xs">
      <ul
        aria-label="Notices"
        className="grid grid-cols-[max-content_fit-content(14rem)_1fr] gap-x-3 gap-y-1"
      >
        {shown.map(({ code, column, detail }, index) => (
          <li key={index} className="col-span-3 grid grid-cols-subgrid">
            <span className="font-mono text-[0.6875rem] text-soft">{code}</span>
            <span className="font-mono font-medium wrap-anywhere">{column}</span>
            <span className="wrap-anywhere text-soft">{detail}</span>
          </li>
        ))}
      </ul>
      {(all || shown.length < notices.length) && (
        <button type="button" aria-expanded={all} onClick={() => setAll(!all)} className="link mt-1.5">
          {all ? 'Show fewer notices' : `Show ${countOf(notices.length - shown.length, 'more notice')}`}
        </button>
      )}
    </div>
  );
}
