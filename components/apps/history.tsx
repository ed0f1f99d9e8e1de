'use client';

import { CircleAlert, CircleCheck, CircleX, Trash2, TriangleAlert } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { removeRun, removeVersion } from '@/app/actions/apps';
import type { SnapshotView } from '@/lib/core/apps/views';
import type { Page } from '@/lib/core/views';
import { capitalize, countOf } from '@/lib/core/wording';
import { confirmation } from '../ui/confirm-dialog';
import { DialogButton } from '../ui/dialog-button';
import { Link } from '../ui/link';
import { Note } from '../ui/note';
import { Pager } from '../ui/pager';
import { Loading } from '../ui/states';
import { Time } from '../ui/time';
import { useRead } from '../ui/use-read';
import { appLink } from './links';

const SIZE = 20;

export function SnapshotVerdict({ snapshot }: { snapshot: SnapshotView }): ReactNode {
  const { errorMessage, failingRows, datasets } = snapshot;
  const left = datasets.reduce((sum, { checks }) => sum + checks.skipped + checks.withheld, 0);
  const [Icon, look, words] =
    errorMessage !== null
      ? [CircleX, 'text-bad', `Failed. ${errorMessage}`]
      : failingRows > 0
        ? [CircleAlert, 'text-bad', `${countOf(failingRows, 'row fails', 'rows fail')} a check`]
        : left > 0
          ? [TriangleAlert, 'text-warn', `No findings, but ${countOf(left, 'rule is', 'rules are')} left out`]
          : [CircleCheck, 'text-good', 'No findings'];
  return (
    <span className={`${look} wrap-anywhere`}>
      <Icon aria-hidden className="mr-1.5 inline size-4 align-[-3px]" />
      {words}
    </span>
  );
}

interface Props {
  appId: string;
  kind: 'run' | 'version';
  mayEdit: boolean;
}

const EMPTY = {
  run: 'No runs yet. A run checks every dataset and keeps what it finds.',
  version: 'Nothing is published yet.',
};

export function History({ appId, kind, mayEdit }: Props): ReactNode {
  const [offset, setOffset] = useState(0);
  const { data, error, refetch } = useRead<Page<SnapshotView>>(
    `/api/apps/${appId}/${kind}s?limit=${SIZE}&offset=${offset}`,
  );
  const title = `${capitalize(kind)}s`;
  return (
    <section aria-label={title} className="card mb-4">
      <h2 className="px-3 py-2.5 font-semibold">{title}</h2>
      <Note kind="error" className="m-3">
        {error?.message}
      </Note>
      {!data && !error && <Loading>Reading the {kind}s…</Loading>}
      {data?.total === 0 && <p className="border-t py-8 text-center text-soft">{EMPTY[kind]}</p>}
      <ul>
        {data?.items.map((snapshot) => (
          <li
            key={snapshot.id}
            className="grid min-h-10 grid-cols-[6rem_1fr_10rem_16rem_2rem] items-center gap-3 border-t px-3 py-1"
          >
            <Link href={appLink(appId, 'history', snapshot.id)} className="link font-medium">
              {capitalize(kind)} {snapshot.number}
            </Link>
            <SnapshotVerdict snapshot={snapshot} />
            <Time value={snapshot.createdAt} />
            <span className="truncate text-soft">{snapshot.createdBy}</span>
            {mayEdit && (
              <DialogButton
                look="quiet"
                icon={Trash2}
                aria-label={`Delete ${kind} ${snapshot.number}`}
                dialog={confirmation({
                  title: `Delete ${kind} ${snapshot.number}?`,
                  text: 'The rows and findings that it kept go with it.',
                  label: 'Delete',
                  action: () => (kind === 'run' ? removeRun : removeVersion)({ appId, id: snapshot.id }),
                  onResult: () => void refetch(),
                })}
              />
            )}
          </li>
        ))}
      </ul>
      {data && <Pager size={SIZE} offset={offset} total={data.total} onChange={setOffset} />}
    </section>
  );
}
