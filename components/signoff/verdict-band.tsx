'use client';

import clsx from 'clsx';
import { Ban } from 'lucide-react';
import { useRouter } from 'next/navigation';
import type { ReactNode } from 'react';
import { cancel, remove } from '@/app/actions/suites';
import { may, type Role } from '@/lib/core/access/roles';
import type { Board } from '@/lib/core/signoff/board';
import { describeChanges, describeScope, signoffHeadline, standingOf } from '@/lib/core/signoff/headline';
import { capitalize, countOf, formatCount } from '@/lib/core/wording';
import { signoffLink } from '../links';
import { durationOf } from '../run-summary/run-summary';
import { ToneIcon } from '../run-summary/tone-icon';
import { Button } from '../ui/button';
import { deleteItem } from '../ui/confirm-dialog';
import { Link } from '../ui/link';
import { Menu } from '../ui/menu';
import { Note } from '../ui/note';
import { ProgressBar } from '../ui/states';
import { Time } from '../ui/time';
import { useAction } from '../ui/use-action';
import { setAddress } from '../validator/use-runs';
import { STATES } from './table-matrix';
import type { Filter } from './use-board';

interface Props {
  pipelineId: string;
  board: Board;
  filter: Filter | undefined;
  role: Role;
  /** The buttons for this sign-off. */
  children: ReactNode;
}

function Counters({
  board: { totals, changes, verdict },
  filter,
}: Pick<Props, 'board' | 'filter'>): ReactNode {
  const counts = { ...totals.states, changed: changes?.changed ?? 0 };
  const shown = (Object.keys(counts) as Filter[]).filter(
    (one) => one === filter || (one === 'open' ? verdict === null : one !== 'changed' || changes),
  );
  return (
    <div className="flex gap-px border-t bg-line">
      {shown.map((one) => (
        <button
          key={one}
          type="button"
          aria-pressed={one === filter}
          disabled={counts[one] === 0 && one !== filter}
          onClick={() => setAddress({ show: one === filter ? null : one, offset: null })}
          className="flex h-10 flex-1 items-center gap-2 bg-surface px-4 whitespace-nowrap -outline-offset-2 enabled:cursor-pointer enabled:hover:bg-sunken aria-pressed:bg-accent-tint aria-pressed:shadow-[inset_0_-2px_var(--color-accent)]"
        >
          {one !== 'changed' && (
            <ToneIcon
              tone={STATES[one].tone}
              className={clsx('size-4', counts[one] === 0 && 'opacity-40 grayscale')}
            />
          )}
          <span className="text-soft">{one === 'changed' ? 'Changed' : STATES[one].label}</span>{' '}
          <span className={clsx('tabular-nums', counts[one] > 0 ? 'text-base font-semibold' : 'text-soft')}>
            {formatCount(counts[one])}
          </span>
        </button>
      ))}
    </div>
  );
}

/** The verdict, what qualifies it, and a counter for each state. The counters filter the matrix. */
export function VerdictBand({ pipelineId, board, filter, role, children }: Props): ReactNode {
  const { id, verdict, totals, changes, outdated } = board;
  const router = useRouter();
  const cancelling = useAction(cancel);
  const facts = [
    durationOf(board),
    board.startedBy,
    `${capitalize(board.profile.toLowerCase())} profile`,
    `${countOf(totals.rowsRead, 'source row')} read`,
    board.scope && describeScope(board.scope),
  ];
  const closed = totals.differences - totals.openDifferences;
  const deletion = deleteItem({
    title: 'Delete this sign-off?',
    text: 'Its runs and findings go with it. No table is touched, and its repair can still be undone.',
    action: () => remove({ id }),
    onDone: () => router.push(signoffLink(pipelineId)),
  });
  return (
    <section aria-label="Sign-off verdict" className="card">
      <div className="grid grid-cols-1 gap-2 px-4 py-3">
        <div className="flex items-start gap-3">
          <ToneIcon tone={standingOf(board).tone} className="mt-0.5 size-6" />
          <div className="min-w-0 flex-1">
            <h2 aria-live={verdict ? 'polite' : 'off'} className="text-lg leading-7 font-semibold">
              {signoffHeadline(board, totals)}
            </h2>
            <p className="wrap-anywhere text-soft">
              <Time value={board.startedAt} /> · {facts.filter(Boolean).join(' · ')}
            </p>
            {changes && (
              <p>
                Since{' '}
                <Link href={signoffLink(pipelineId, changes.sinceId)} className="link underline">
                  the sign-off before
                </Link>
                : {describeChanges(changes, totals)}.
              </p>
            )}
          </div>
          {!verdict && may(role, 'run') && (
            <Button icon={Ban} busy={cancelling.busy} onClick={() => cancelling.submit({ id })}>
              Cancel
            </Button>
          )}
          <Menu
            label="Sign-off actions"
            items={[verdict !== null && !board.signedAt && may(role, 'reconcile') && deletion]}
          />
        </div>
        {!verdict && (
          <ProgressBar
            label="Tables compared"
            fraction={totals.tables > 0 ? totals.compared / totals.tables : null}
          />
        )}
        <Note kind="error">{cancelling.message ?? board.errorMessage}</Note>
        <Note kind="warning">{outdated && `Out of date: ${outdated}. Start a new sign-off.`}</Note>
        <Note kind="info">
          {!board.latest ? (
            <>
              This is an earlier sign-off.{' '}
              <Link href={signoffLink(pipelineId)} className="link underline">
                Open the latest
              </Link>
            </>
          ) : (
            verdict &&
            closed > 0 &&
            `${countOf(closed, 'difference has', 'differences have')} been repaired or accepted since. Only a new sign-off can confirm that.`
          )}
        </Note>
        <div className="flex flex-wrap items-center gap-2 empty:hidden">{children}</div>
      </div>
      {Object.values(totals.states).some(Boolean) && (
        <div className="overflow-hidden rounded-b-lg">
          <Counters {...{ board, filter }} />
        </div>
      )}
    </section>
  );
}
