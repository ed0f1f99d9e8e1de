import clsx from 'clsx';
import type { ReactNode } from 'react';
import type { Coverage } from '@/lib/core/overview';
import { countOf, formatCount } from '@/lib/core/wording';

/** How many of some pipelines' source tables have an entity. */
export function CoverageLine({ of }: { of: { coverage: Coverage }[] }): ReactNode {
  const sum = (part: 'tables' | 'covered'): number =>
    of.reduce((all, { coverage }) => all + (coverage[part] ?? 0), 0);
  const unknown = of.filter(({ coverage }) => coverage.tables === null);
  const silent = unknown.filter(({ coverage }) => !coverage.counting).length;
  const words = [
    unknown.length < of.length &&
      `${formatCount(sum('covered'))} of ${countOf(sum('tables'), 'source table')} covered`,
    silent > 0 &&
      `${of.length === 1 ? 'the source' : countOf(silent, 'source')} did not list ${silent === 1 ? 'its' : 'their'} tables`,
    silent < unknown.length && 'counting source tables…',
  ];
  const wanting = silent > 0 || sum('covered') < sum('tables');
  return (
    <span
      className={clsx('inline-block first-letter:uppercase', wanting ? 'font-medium text-warn' : 'text-soft')}
    >
      {words.filter(Boolean).join('; ')}
    </span>
  );
}
