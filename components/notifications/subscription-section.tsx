'use client';

import { Pause, Pencil, Play, Plus, Send, Trash2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { eventCatalog, eventTypes } from '@/lib/core/events/catalog';
import type { DeliveryView, SubscriptionView } from '@/lib/core/events/views';
import type { Action } from '@/lib/core/views';
import { Button } from '../ui/button';
import { confirmation } from '../ui/confirm-dialog';
import { DialogButton, type DialogOf } from '../ui/dialog-button';
import type { Choice } from '../ui/fields';
import { Menu, type MenuItem } from '../ui/menu';
import { Badge, Note } from '../ui/note';
import { Section } from '../ui/section';
import { Table } from '../ui/table';
import { Time } from '../ui/time';
import { useAction } from '../ui/use-action';
import { DeliveryLog } from './delivery-log';
import { DeliveryStatus, SentNote } from './delivery-status';
import { pipelineName } from './interest-fields';

export interface SectionProps<View> {
  subscriptions: View[];
  pipelines: readonly Choice[];
}

interface Props<View> extends SectionProps<View> {
  actions: Record<'update' | 'remove', Action<object>> &
    Record<'test' | 'resend', Action<object, DeliveryView>>;
  title: string;
  description: string;
  noun: string;
  empty: string;
  /** The REST collection. */
  route: string;
  destination: (subscription: View) => string;
  editor: (saved: View | undefined, close: () => void) => ReactNode;
  moreItem?: (subscription: View) => MenuItem | false;
  children?: ReactNode;
}

/** The list of one channel's subscriptions, with all that can be done to them. */
export function SubscriptionSection<View extends SubscriptionView>(props: Props<View>): ReactNode {
  const { subscriptions, pipelines, actions, noun, route } = props;
  const [tested, setTested] = useState<{ subscription: View; delivery?: DeliveryView }>();
  const test = useAction(actions.test, (delivery) =>
    setTested((before) => before && { ...before, delivery }),
  );
  const update = useAction(actions.update);
  /** What was done in a dialog may have made the test's result untrue. */
  const untesting =
    (dialog: DialogOf): DialogOf =>
    (close) =>
      dialog(() => {
        close();
        setTested(undefined);
      });
  const editor = (saved?: View): DialogOf => untesting((close) => props.editor(saved, close));

  function row(subscription: View): ReactNode {
    const { id, name, enabled, lastDelivery, pipelineIds } = subscription;
    const destination = props.destination(subscription);
    const log = untesting((onClose) => (
      <DeliveryLog {...{ subscription, route, onClose }} resend={actions.resend} />
    ));
    const deletion = confirmation({
      title: `Delete ${name}?`,
      text: 'Its delivery log goes with it, and what still waits is not sent.',
      label: 'Delete',
      action: () => actions.remove({ id }),
    });
    return (
      <tr key={id}>
        <td>
          <span className="font-medium wrap-anywhere">{name}</span>{' '}
          {!enabled && <Badge warning>Paused</Badge>}
          {destination !== name && <p className="truncate text-xs text-soft">{destination}</p>}
        </td>
        <td>
          {subscription.eventTypes.length === eventTypes.length
            ? 'All events'
            : subscription.eventTypes.map((type) => eventCatalog[type].label).join(', ')}
          <p className="truncate text-xs text-soft">
            {pipelineIds.map((one) => pipelineName(pipelines, one)).join(', ') || 'All pipelines and apps'}
          </p>
        </td>
        <td>
          {lastDelivery && <DeliveryStatus delivery={lastDelivery} />}
          <p className="text-xs text-soft">
            {lastDelivery ? <Time value={lastDelivery.createdAt} /> : 'None yet'}
          </p>
        </td>
        <td>
          <div className="flex justify-end gap-1">
            <Button
              icon={Send}
              aria-label={`Send test to ${name}`}
              busy={test.busy && tested?.subscription.id === id}
              disabled={test.busy}
              onClick={() => {
                setTested({ subscription });
                test.submit({ id });
              }}
            >
              Send test
            </Button>
            <DialogButton look="quiet" aria-label={`Deliveries to ${name}`} dialog={log}>
              Deliveries
            </DialogButton>
            <Menu
              label={`Actions for ${name}`}
              items={[
                { label: 'Edit', icon: Pencil, dialog: editor(subscription) },
                {
                  label: enabled ? 'Pause' : 'Resume',
                  icon: enabled ? Pause : Play,
                  onSelect: () => update.submit({ id, enabled: !enabled }, id),
                },
                props.moreItem?.(subscription),
                { label: 'Delete', icon: Trash2, danger: true, dialog: untesting(deletion) },
              ]}
            />
          </div>
        </td>
      </tr>
    );
  }

  return (
    <Section title={props.title} description={props.description}>
      <div className="grid grid-cols-1 justify-items-stretch gap-3">
        {props.children}
        {subscriptions.length === 0 ? (
          <p className="rounded-md border border-dashed px-4 py-5 text-center text-soft">{props.empty}</p>
        ) : (
          <Table
            className="table-fixed rounded-md border [&_td]:py-2"
            columns={{ Name: '', Events: '', 'Last delivery': 'w-40' }}
            actions="w-68"
          >
            {subscriptions.map(row)}
          </Table>
        )}
        <Note kind="error">{test.message ?? update.message}</Note>
        {tested?.delivery && (
          <SentNote what={`The test of ${tested.subscription.name}`} delivery={tested.delivery} />
        )}
        <DialogButton icon={Plus} className="justify-self-start" dialog={editor()}>
          Add {noun}
        </DialogButton>
      </div>
    </Section>
  );
}
