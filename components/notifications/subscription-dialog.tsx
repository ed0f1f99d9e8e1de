'use client';

import type { ReactNode } from 'react';
import type { FieldErrors } from '@/lib/core/errors';
import { defaultBellTypes } from '@/lib/core/events/catalog';
import type { SubscriptionView } from '@/lib/core/events/views';
import type { Action } from '@/lib/core/views';
import { Dialog } from '../ui/dialog';
import { TextField } from '../ui/fields';
import { useDraft } from '../ui/use-draft';
import { useSave } from '../ui/use-save';
import { InterestFields } from './interest-fields';
import type { SectionProps } from './subscription-section';

interface Props<View> extends Omit<SectionProps<View>, 'subscriptions'> {
  actions: Record<'create' | 'update', Action<object, View>>;
  noun: string;
  description: string;
  saved: View | undefined;
  /** The channel's own part of the input, and the fields that edit it. */
  own: object;
  children: (errors: FieldErrors) => ReactNode;
  onSaved?: (subscription: View) => void;
  onClose: () => void;
}

export function SubscriptionDialog<View extends SubscriptionView>(props: Props<View>): ReactNode {
  const { saved, actions, own, pipelines, onClose } = props;
  const draft = useDraft({
    name: saved?.name ?? '',
    eventTypes: saved?.eventTypes ?? defaultBellTypes,
    pipelineIds: saved?.pipelineIds ?? [],
  });
  const { values, bind } = draft;
  const action = useSave(
    saved,
    saved ? actions.update : actions.create,
    (subscription) => {
      onClose();
      props.onSaved?.(subscription);
    },
    (field) => field.replace(/\.\d+$/, '') in own || field in values,
  );
  return (
    <Dialog
      title={`${saved ? 'Edit' : 'Add'} ${props.noun}`}
      description={props.description}
      onClose={onClose}
      onSubmit={() =>
        action.submit({ ...(saved && { id: saved.id }), ...values, name: values.name || undefined, ...own })
      }
      action={action}
    >
      {props.children(action.fields)}
      <TextField label="Name" placeholder="Optional" error={action.fields.name} {...bind('name')} />
      <InterestFields {...{ draft, pipelines }} errors={action.fields} />
    </Dialog>
  );
}
