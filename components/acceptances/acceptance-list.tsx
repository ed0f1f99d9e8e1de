'use client';

import { Pencil, Undo2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { change, withdraw } from '@/app/actions/acceptances';
import type { AcceptanceView } from '@/lib/core/acceptances/view';
import type { Page } from '@/lib/core/views';
import { capitalize, formatCount } from '@/lib/core/wording';
import { confirmation } from '../ui/confirm-dialog';
import { Dialog } from '../ui/dialog';
import { Menu } from '../ui/menu';
import { Badge, Note } from '../ui/note';
import { Pager } from '../ui/pager';
import { Time } from '../ui/time';
import { useRead } from '../ui/use-read';
import { useSave } from '../ui/use-save';
import { isTerm, TermFields, type Terms } from './term-fields';

const PAGE = 25;

interface Props {
  pipelineId: string;
  mayEdit: boolean;
}

/** A pipeline's acceptances. It is absent while there are none. */
export function AcceptanceList({ pipelineId, mayEdit }: Props): ReactNode {
  const [offset, setOffset] = useState(0);
  const { data, error } = useRead<Page<AcceptanceView>>(
    `/api/pipelines/${pipelineId}/acceptances?limit=${PAGE}&offset=${offset}`,
    { every: 15_000, keep: true },
  );
  if (!data?.total) return <Note kind="error">{error?.message}</Note>;
  if (offset >= data.total) setOffset(0);
  return (
    <section aria-label="Accepted differences" className="card">
      <h2 className="px-4 py-2.5 font-semibold">Accepted differences</h2>
      <table className="data-table [&_td]:py-1.5">
        <thead>
          <tr>
            <th>What, and why</th>
            <th>Accepted by</th>
            <th>Last day</th>
            <th>Covers</th>
            {mayEdit && (
              <th className="w-12">
                <span className="sr-only">Actions</span>
              </th>
            )}
          </tr>
        </thead>
        <tbody>
          {data.items.map((entry) => (
            <tr key={entry.id}>
              <td className="wrap-anywhere">
                <span className="font-medium">{capitalize(entry.description)}</span>
                <span className="block text-soft">{entry.reason}</span>
              </td>
              <td>
                {entry.acceptedBy}
                <span className="block text-xs text-soft">
                  <Time value={entry.acceptedAt} />
                </span>
              </td>
              <td className="whitespace-nowrap tabular-nums">{entry.until ?? 'None'}</td>
              <td className="tabular-nums">
                {entry.state === 'IN_USE' ? (
                  formatCount(entry.matched)
                ) : (
                  <Badge warning>{entry.state === 'EXPIRED' ? 'Expired' : 'Matches nothing'}</Badge>
                )}
              </td>
              {mayEdit && (
                <td>
                  <Actions entry={entry} />
                </td>
              )}
            </tr>
          ))}
        </tbody>
      </table>
      <div className="border-t px-4 py-1 empty:hidden">
        <Pager
          size={PAGE}
          offset={offset}
          total={data.total}
          onChange={setOffset}
          labels={['Earlier', 'Later']}
        />
      </div>
    </section>
  );
}

function Actions({ entry }: { entry: AcceptanceView }): ReactNode {
  const { pipelineId, id, description } = entry;
  const question = {
    title: 'Withdraw this acceptance?',
    label: 'Withdraw',
    text: `${capitalize(description)} will count as a difference again. A run that passed by it is then out of date.`,
    action: () => withdraw({ pipelineId, id }),
  };
  return (
    <Menu
      label={`Actions for ${description}`}
      items={[
        { label: 'Edit', icon: Pencil, dialog: (onClose) => <TermsDialog {...{ entry, onClose }} /> },
        { label: 'Withdraw', icon: Undo2, danger: true, dialog: confirmation(question) },
      ]}
    />
  );
}

function TermsDialog({ entry, onClose }: { entry: AcceptanceView; onClose: () => void }): ReactNode {
  const { pipelineId, id, reason, until = null } = entry;
  const [terms, setTerms] = useState<Terms>({ reason, until });
  const { submit, busy, fields, message } = useSave(entry, change, onClose, isTerm);
  return (
    <Dialog
      title="Edit an acceptance"
      description={`${capitalize(entry.description)}.`}
      onClose={onClose}
      onSubmit={() => submit({ pipelineId, id, ...terms })}
      action={{ busy, message }}
    >
      <TermFields {...{ terms, fields }} onChange={setTerms} />
    </Dialog>
  );
}
