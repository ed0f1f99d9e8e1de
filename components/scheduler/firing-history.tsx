'use client';

import { type ReactNode, useState } from 'react';
import { plainText } from '@/lib/core/plain/message';
import { withTables } from '@/lib/core/scheduler/breakdown';
import {
  type AutomationKind,
  automationKinds,
  type AutomationView,
  type FiringSource,
  type FiringView,
} from '@/lib/core/scheduler/views';
import type { Page } from '@/lib/core/views';
import { countOf, formatDuration } from '@/lib/core/wording';
import { Link } from '../ui/link';
import { Badge, Note } from '../ui/note';
import { Pager } from '../ui/pager';
import { Loading } from '../ui/states';
import { Table } from '../ui/table';
import { Time } from '../ui/time';
import { useOnChange } from '../ui/use-change';
import { useRead, useRefresh } from '../ui/use-read';
import { StatusWord } from './status-word';

const PAGE = 10;
const SOURCES: Record<FiringSource, string> = {
  schedule: 'Schedule',
  manual: 'Run now',
  platform_event: 'Platform event',
  webhook: 'Webhook',
};

const every = (page: Page<FiringView> | undefined): number =>
  page?.items.some(({ ended_at }) => !ended_at) ? 700 : 3000;

function inWords(item: { id: string; label: string; message: string | null }): string {
  return plainText(withTables(item.message ?? '', [item]));
}

function skipsOf(kind: AutomationKind, count: number): string {
  return kind === 'job'
    ? `Skipped ${countOf(count, 'tick')} that fell due while it ran.`
    : `Not fired again by ${countOf(count, 'event')} that it had caused itself.`;
}

function FiringRow({ kind, firing }: { kind: AutomationKind; firing: FiringView }): ReactNode {
  const { status, steps, fired_at, ended_at, skipped_count } = firing;
  const failures = steps.flatMap(({ items }) => items.filter((item) => item.status === 'failed'));
  return (
    <tr className="align-top">
      <td>
        <StatusWord status={status === 'completed' && failures.length > 0 ? 'partly' : status} />
      </td>
      <td>
        <Time value={fired_at} />
      </td>
      <td className="text-right whitespace-nowrap text-soft tabular-nums">
        {ended_at && formatDuration(Date.parse(ended_at) - Date.parse(fired_at))}
      </td>
      <td className="text-soft">
        <span className="block max-w-44 truncate">{firing.fired_by ?? SOURCES[firing.source]}</span>
      </td>
      <td className="space-y-1 wrap-anywhere">
        {steps.map(({ items }, index) => (
          <div key={index} className="flex flex-wrap gap-x-4 gap-y-1">
            {index > 0 && <span className="text-soft">then</span>}
            {items.map(({ id, label, status, url, message, note }) => (
              <StatusWord key={id} status={status}>
                {url ? (
                  <Link href={url} title={inWords({ id, label, message })} className="link">
                    {label}
                  </Link>
                ) : (
                  <span className="text-soft">{label}</span>
                )}
                {note && <Badge>{note}</Badge>}
              </StatusWord>
            ))}
          </div>
        ))}
        {failures.map((item, index) => (
          <p key={index} className="text-bad">
            {inWords(item)}
          </p>
        ))}
        {skipped_count > 0 && <p className="text-soft">{skipsOf(kind, skipped_count)}</p>}
      </td>
    </tr>
  );
}

export function FiringHistory({ kind, of }: { kind: AutomationKind; of: AutomationView }): ReactNode {
  const [offset, setOffset] = useState(0);
  const route = `${automationKinds[kind].route}/${of.id}/history`;
  const { data, error } = useRead(`${route}?limit=${PAGE}&offset=${offset}`, { every });
  useOnChange(of.running, useRefresh(route));
  return (
    <section aria-label="History" className="border-t">
      <div className="flex h-11 items-center gap-2 px-3">
        <h3 className="mr-auto font-semibold">History</h3>
        {data && <Pager total={data.total} size={PAGE} offset={offset} onChange={setOffset} />}
      </div>
      <Note kind="error" className="mx-3 mb-3">
        {error?.message}
      </Note>
      {!data && !error && <Loading>Reading the history</Loading>}
      {data?.total === 0 && <p className="px-3 pb-4 text-soft">It has not fired yet.</p>}
      {data && data.total > 0 && (
        <Table
          className="text-xs [&_td]:h-8 [&_td]:py-2"
          columns={{ Status: '', Fired: '', Duration: 'text-right', By: '', Runs: 'w-full' }}
        >
          {data.items.map((firing) => (
            <FiringRow key={firing.id} {...{ kind, firing }} />
          ))}
        </Table>
      )}
    </section>
  );
}
