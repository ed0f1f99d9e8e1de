import clsx from 'clsx';
import { MoveRight, TrendingDown, TrendingUp } from 'lucide-react';
import type { ReactNode } from 'react';
import { type EntityStatus, RECENT_RUNS } from '@/lib/core/overview';
import type { Tone } from '@/lib/core/run/verdict';
import { countOf, formatCount } from '@/lib/core/wording';
import { runLink } from '../links';
import { Link } from '../ui/link';

type Recent = EntityStatus['recent'];

/** Height and fill differ as well as colour. */
const MARKS: Record<Tone, [words: string, look: string]> = {
  match: ['No differences', 'h-2 bg-good'],
  partial: ['No differences in what was compared', 'h-2 border border-accent'],
  differ: ['Row counts differ', 'h-4 bg-bad-fill'],
  failed: ['Failed', 'h-4 border-2 border-warn'],
  stopped: ['Cancelled', 'h-1 bg-edge'],
  active: ['Running', 'h-4 animate-pulse bg-accent-fill'],
};

const wordsOf = ({ tone, found, outdated }: Recent[number]): string =>
  outdated ? 'Out of date' : found && tone === 'differ' ? countOf(found, 'difference') : MARKS[tone][0];

/** One mark for each run, the newest on the right. The keyboard reaches these runs through the entity's history. */
export function OutcomeStrip({ recent }: { recent: Recent }): ReactNode {
  return (
    <div className="flex h-4 items-end">
      <span className="sr-only">{recent.toReversed().map(wordsOf).join('; ') || 'No run'}</span>
      {Array.from({ length: RECENT_RUNS - recent.length }, (_, index) => (
        <span key={index} className="mx-px h-0.5 w-2 bg-line" />
      ))}
      {recent.map((run) => (
        <Link
          key={run.jobId}
          href={runLink(run.jobId)}
          aria-hidden
          tabIndex={-1}
          title={`${wordsOf(run)}, ${run.startedAt.slice(0, 16).replace('T', ' ')} UTC`}
          className={clsx('mx-px w-2 rounded-xs hover:brightness-125', MARKS[run.tone][1])}
        />
      ))}
    </div>
  );
}

const [WIDTH, HEIGHT, EDGE] = [64, 18, 2];

/** The number of differences over the runs of the latest one's scope, and its last change. A fall is good news only after a whole, current run. */
export function Trend({ entity: { recent, state } }: { entity: EntityStatus }): ReactNode {
  const counts = recent.flatMap(({ found, comparable }) => (comparable ? (found ?? []) : []));
  const [before, last] = counts.slice(-2);
  if (before === undefined || last === undefined) return <span className="text-soft">–</span>;
  const most = Math.max(1, ...counts);
  const points = counts.map((count, index) => [
    EDGE + (index * (WIDTH - 2 * EDGE)) / (counts.length - 1),
    HEIGHT - EDGE - (count / most) * (HEIGHT - 2 * EDGE),
  ]);
  const change = last - before;
  const [Icon, colour, words] =
    change === 0
      ? [MoveRight, 'text-soft', 'No change']
      : change > 0
        ? [TrendingUp, 'text-bad', `${formatCount(change)} more`]
        : [
            TrendingDown,
            state === 'match' || state === 'differ' ? 'text-good' : 'text-soft',
            `${formatCount(-change)} fewer`,
          ];
  return (
    <span
      className={clsx('flex items-center gap-1.5 whitespace-nowrap', colour)}
      title={`Differences found by runs of the same scope: ${counts.map(formatCount).join(' → ')}`}
    >
      <svg aria-hidden width={WIDTH} height={HEIGHT} className="mr-1 shrink-0 fill-none stroke-soft">
        <polyline points={points.join(' ')} strokeWidth={1.5} strokeLinejoin="round" />
      </svg>
      <Icon aria-hidden className="size-3.5 shrink-0" />
      {words}
    </span>
  );
}
