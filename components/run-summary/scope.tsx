import type { ReactNode } from 'react';
import { defaultOptions } from '@/lib/core/run/options';
import { differingOptions } from '@/lib/core/run/saved-options';
import type { RunSummary } from '@/lib/core/run/summary';
import { sqlFields } from '@/lib/core/run/spec';
import { sides } from '@/lib/core/side';
import { capitalize } from '@/lib/core/wording';
import { describeOption, optionFields } from '@/lib/core/run/option-fields';

/** What narrowed the run, and the options that are not the defaults. */
export function Scope({ run }: { run: RunSummary }): ReactNode {
  const { queryOptions, options, scope } = run;
  const conditions = sides.map((side) => [`${capitalize(side)} WHERE`, queryOptions[sqlFields[side].where]]);
  const limits = [
    ...conditions,
    ['Entity filter', scope.filtered && conditions.every(([, text]) => !text?.trim()) ? 'applied' : null],
    ['Not compared', scope.uncomparedColumns.join(', ')],
  ];
  const changed = differingOptions(options, defaultOptions);
  const settings = [
    ['Key', run.comparisonKey.join(', ')],
    ...sides.map((side) => [`${capitalize(side)} order`, queryOptions[sqlFields[side].orderBy]]),
    [
      'Mapping',
      Object.entries(run.columnMapping)
        .map(([from, to]) => `${from} → ${to ?? 'not copied'}`)
        .join(', '),
    ],
    ...changed.map((name) => [optionFields[name].label, describeOption(name, options[name])]),
    ['Options', changed.length === 0 ? 'defaults' : null],
    ['Read by', run.strategyUsed && (run.strategyUsed === 'DIGEST' ? 'hashing' : 'streaming')],
  ];
  const chips = (entries: (string | null | undefined)[][], look: string): ReactNode[] =>
    entries
      .filter(([, text]) => text?.trim())
      .map(([label, text]) => (
        <li key={label} className={`max-w-full rounded px-2 py-0.5 wrap-anywhere ${look}`}>
          {label}: <span className="font-mono text-ink">{text}</span>
        </li>
      ));
  return (
    <ul aria-label="Scope and options" className="flex flex-wrap gap-1.5 text-xs">
      {chips(limits, 'bg-warn-tint text-warn')}
      {chips(settings, 'bg-sunken text-soft')}
    </ul>
  );
}
