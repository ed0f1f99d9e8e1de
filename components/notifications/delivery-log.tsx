'use client';

import { RotateCw } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { DeliveryView, SubscriptionView } from '@/lib/core/events/views';
import type { Action, Page } from '@/lib/core/views';
import { countOf, formatDuration } from '@/lib/core/wording';
import { Button } from '../ui/button';
import { Dialog } from '../ui/dialog';
import { Note } from '../ui/note';
import { Pager } from '../ui/pager';
import { Loading } from '../ui/states';
import { Table } from '../ui/table';
import { Time } from '../ui/time';
import { useAction } from '../ui/use-action';
import { useRead } from '../ui/use-read';
import { DeliveryStatus, SentNote } from './delivery-status';

const PAGE = 20;

interface Props {
  subscription: SubscriptionView;
  /** The REST collection that holds it. */
  route: string;
  resend: Action<object, DeliveryView>;
  onClose: () => void;
}

function Attempts({ delivery: { attempts, eventId, nextAttemptAt } }: { delivery: DeliveryView }): ReactNode {
  const last = attempts.at(-1);
  return (
    <details className="text-xs text-soft">
      <summary className="cursor-pointer py-1">
        {countOf(attempts.length, 'attempt')}
        {last && nextAttemptAt && (
          <>
            , next at <Time value={nextAttemptAt} />
          </>
        )}
        {last?.error && <span className="text-bad"> · {last.error}</span>}
      </summary>
      <ol className="grid gap-0.5 pl-3">
        {attempts.map(({ at, milliseconds, responseStatus, error }) => (
          <li key={at}>
            <Time value={at} /> · {formatDuration(milliseconds)} ·{' '}
            {error ?? `Accepted with ${responseStatus}.`}
          </li>
        ))}
      </ol>
      <p data-for-programs className="pl-3">
        Event id <code className="select-all">{eventId}</code>
      </p>
    </details>
  );
}

export function DeliveryLog({ subscription: { id, name }, route, resend, onClose }: Props): ReactNode {
  const [offset, setOffset] = useState(0);
  const [sent, setSent] = useState<DeliveryView>();
  const { data, error } = useRead<Page<DeliveryView>>(
    `${route}/${id}/deliveries?limit=${PAGE}&offset=${offset}`,
    { every: 2000 },
  );
  const again = useAction(resend, setSent);
  return (
    <Dialog
      size="large"
      title={`Deliveries to ${name}`}
      description="Newest first. A delivery that fails is tried again for about a day."
      error={again.message}
      onClose={onClose}
    >
      <Note kind="error">{error?.message}</Note>
      {sent && !again.busy && <SentNote what="The repeat" delivery={sent} />}
      {!data && !error && <Loading>Loading deliveries</Loading>}
      {data?.total === 0 && <p className="py-10 text-center text-soft">Nothing has been sent yet.</p>}
      {data && data.total > 0 && (
        <Table
          className="[&_td]:py-2 [&_td]:align-top"
          columns={{ Status: 'w-28', Event: '', Queued: 'w-40' }}
          actions="w-32"
        >
          {data.items.map((delivery) => (
            <tr key={delivery.id}>
              <td>
                <DeliveryStatus delivery={delivery} />
              </td>
              <td className="wrap-anywhere">
                {delivery.title}
                <Attempts delivery={delivery} />
              </td>
              <td className="text-soft">
                <Time value={delivery.createdAt} />
              </td>
              <td>
                <Button
                  look="quiet"
                  icon={RotateCw}
                  className="-my-1.5"
                  disabled={again.busy}
                  onClick={() => again.submit({ id, deliveryId: delivery.id })}
                >
                  Send again
                </Button>
              </td>
            </tr>
          ))}
        </Table>
      )}
      <Pager size={PAGE} offset={offset} total={data?.total ?? 0} onChange={setOffset} />
    </Dialog>
  );
}
