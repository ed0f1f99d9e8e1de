import clsx from 'clsx';
import { CircleAlert, CircleCheck, CircleDashed, CircleX } from 'lucide-react';
import type { ReactNode } from 'react';
import type { LevelResult } from '@/lib/core/workflow/results';
import { resultLabels } from '@/lib/core/workflow/verdict';

const LOOKS = {
  SUCCESS: [CircleCheck, 'text-good'],
  WARNING: [CircleAlert, 'text-warn'],
  FAILURE: [CircleX, 'font-medium text-bad'],
  NOT_VALIDATED: [CircleDashed, 'text-soft'],
} as const satisfies Record<LevelResult, unknown>;

/** Null is a level that is off. */
export function ResultLabel({ result }: { result: LevelResult | null }): ReactNode {
  if (result === null) return <span className="text-soft">Off</span>;
  const [Icon, look] = LOOKS[result];
  return (
    <span className={clsx('inline-flex items-center gap-1.5 align-top whitespace-nowrap', look)}>
      <Icon aria-hidden className="size-4 shrink-0" />
      {resultLabels[result]}
    </span>
  );
}
