import clsx from 'clsx';
import { CircleAlert, CircleCheck, LoaderCircle, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Checks, DatasetCount } from '@/lib/core/apps/views';
import { countOf, formatCount } from '@/lib/core/wording';

const TONES = {
  counting: [LoaderCircle, 'bg-sunken text-soft'],
  clean: [CircleCheck, 'bg-good-tint text-good'],
  failing: [CircleAlert, 'bg-bad-tint text-bad'],
  partial: [TriangleAlert, 'bg-warn-tint text-warn'],
} as const;

interface Props {
  checks: Checks;
  count: DatasetCount | undefined;
  countFailure?: string;
  /** On a page, the line shows only when there is something to warn about. */
  warningsOnly?: boolean;
  children?: ReactNode;
}

function verdictOf({ checks, count, countFailure, warningsOnly }: Props): [keyof typeof TONES, string] {
  const failure = checks.failure ?? count?.checks.failure;
  if (failure) return ['partial', `The validations could not be checked. ${failure}`];
  if (countFailure) return ['partial', `The failing rows could not be counted. ${countFailure}`];
  if (!count) return ['counting', 'Counting the failing rows…'];
  const { failingRows, total } = count;
  const left = [
    // A skipped rule is its author's concern, and no reason for a line on a page.
    !warningsOnly && checks.skipped > 0 && ` ${countOf(checks.skipped, 'rule is', 'rules are')} skipped.`,
    checks.withheld > 0 && ` ${countOf(checks.withheld, 'rule is', 'rules are')} hidden from your role.`,
  ]
    .filter(Boolean)
    .join('');
  if (!failingRows) return [left ? 'partial' : 'clean', `No findings in ${countOf(total, 'row')}.${left}`];
  return [
    'failing',
    `${formatCount(failingRows)} of ${countOf(total, 'row')} ${failingRows === 1 ? 'fails' : 'fail'} a check.${left}`,
  ];
}

/** Describes the whole dataset, whatever the grid below it shows. A dataset without rules has no line. */
export function FindingsLine(props: Props): ReactNode {
  const [tone, sentence] = verdictOf(props);
  const [Icon, look] = TONES[tone];
  if (props.checks.rules === 0 || (props.warningsOnly && (tone === 'clean' || tone === 'counting')))
    return null;
  return (
    <div className={clsx('flex min-h-10 items-center gap-2 border-b px-3 py-1', look)}>
      <Icon aria-hidden className={clsx('size-4 shrink-0', tone === 'counting' && 'animate-spin')} />
      <p role="status" className="min-w-0 font-medium wrap-anywhere">
        {sentence}
      </p>
      {props.children}
    </div>
  );
}
