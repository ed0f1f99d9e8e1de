'use client';

import { SquareTerminal } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Trace } from '@/lib/core/apps/views';
import { reasonIn } from '@/lib/core/rules/reasons';
import { withQuery } from '../apps/links';
import { buttonClass } from '../ui/button';
import { Link } from '../ui/link';
import { Badge, Note } from '../ui/note';
import { useRead } from '../ui/use-read';
import { useLanguage } from './use-language';

const ORIGINS: Record<Trace['findings'][number]['origin'], string> = {
  ALREADY_IN_SOURCE: 'Already in the source',
  AROSE_ON_THE_WAY: 'Arose on the way',
  ONLY_IN_SOURCE: 'Fails in the source only',
  UNKNOWN: 'Fails in the target; the source has no such check',
};

/** What both sides' rules say of a difference's row, and the way to that row in Query Studio. */
export function DifferenceRules({ jobId, differenceId }: { jobId: string; differenceId: string }): ReactNode {
  const language = useLanguage();
  const { data, error } = useRead<Trace>(`/data-comparison/runs/${jobId}/differences/${differenceId}/rules`);
  if (error) return <Note kind="info">The rules could not be put to this row. {error.message}</Note>;
  if (!data) return null;
  return (
    <>
      {data.checked && (
        <section aria-label="Rules">
          <h3 className="mb-1 font-medium">Rules, on the row as it is now</h3>
          {data.findings.length === 0 && <p className="text-soft">The row breaks no rule on either side.</p>}
          <ul className="grid gap-1">
            {data.findings.map((finding) => (
              <li key={finding.ruleId} className="wrap-anywhere">
                <Badge warning={finding.origin === 'AROSE_ON_THE_WAY'}>{ORIGINS[finding.origin]}</Badge>{' '}
                <span lang={language}>{reasonIn(language, finding)}</span>
              </li>
            ))}
          </ul>
        </section>
      )}
      {data.queryable.length > 0 && (
        <div className="flex gap-2">
          {data.queryable.map((side) => (
            <Link
              key={side}
              className={buttonClass()}
              href={withQuery('/query', { jobId, differenceId, side })}
            >
              <SquareTerminal aria-hidden className="size-4" />
              Open the {side} row in Query Studio
            </Link>
          ))}
        </div>
      )}
    </>
  );
}
