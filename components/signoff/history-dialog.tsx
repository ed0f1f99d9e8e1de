'use client';

import { type ReactNode, useState } from 'react';
import type { SuiteBrief } from '@/lib/core/run/suite-view';
import { describeScope, standingOf } from '@/lib/core/signoff/headline';
import type { Page } from '@/lib/core/views';
import { signoffLink } from '../links';
import { durationOf } from '../run-summary/run-summary';
import { ToneIcon } from '../run-summary/tone-icon';
import { Dialog } from '../ui/dialog';
import { Link } from '../ui/link';
import { Pager } from '../ui/pager';
import { Loading } from '../ui/states';
import { Table } from '../ui/table';
import { Time } from '../ui/time';
import { useRead } from '../ui/use-read';

const PAGE = 10;

interface Props {
  pipelineId: string;
  shown: string;
  onClose: () => void;
}

export function HistoryDialog({ pipelineId, shown, onClose }: Props): ReactNode {
  const [offset, setOffset] = useState(0);
  const { data, error } = useRead<Page<SuiteBrief>>(
    `/api/pipelines/${pipelineId}/suites?signoff=true&limit=${PAGE}&offset=${offset}`,
    {
      every: 15_000,
      keep: true,
    },
  );
  return (
    <Dialog
      size="large"
      title="Sign-offs of this pipeline"
      description="The newest is first."
      error={error?.message}
      onClose={onClose}
    >
      {!data ? (
        !error && <Loading>Reading the sign-offs</Loading>
      ) : (
        <Table
          className="table-fixed"
          columns={{ Verdict: 'w-32', Started: 'w-44', Took: 'w-24', By: '', Remarks: '' }}
        >
          {data.items.map((suite) => {
            const { id, signedBy, outdated, scope } = suite;
            const { tone, label } = standingOf(suite);
            const remarks = [
              signedBy && `Signed off by ${signedBy}`,
              outdated && 'Out of date',
              scope && describeScope(scope),
            ]
              .filter(Boolean)
              .join(' · ');
            return (
              <tr key={id} className={id === shown ? 'bg-accent-tint' : undefined}>
                <td>
                  <Link
                    href={signoffLink(pipelineId, id)}
                    aria-current={id === shown || undefined}
                    onClick={onClose}
                    className="link flex items-center gap-2 font-medium"
                  >
                    <ToneIcon tone={tone} />
                    {label}
                  </Link>
                </td>
                <td>
                  <Time value={suite.startedAt} />
                </td>
                <td className="whitespace-nowrap tabular-nums">{durationOf(suite)}</td>
                <td className="truncate">{suite.startedBy}</td>
                <td title={remarks} className="truncate text-soft">
                  {remarks}
                </td>
              </tr>
            );
          })}
        </Table>
      )}
      <Pager size={PAGE} offset={offset} total={data?.total ?? 0} onChange={setOffset} />
    </Dialog>
  );
}
