'use client';

import { type ReactNode, useState } from 'react';
import type { FieldErrors } from '@/lib/core/errors';
import type { AutomationView } from '@/lib/core/scheduler/views';
import type { Action } from '@/lib/core/views';
import { Dialog } from '../ui/dialog';
import { TextField } from '../ui/fields';
import { useDraft } from '../ui/use-draft';
import { useSave } from '../ui/use-save';
import { isActionField } from './action-form';
import type { Targets } from './targets';

export interface EditorProps<View, Saved = View> {
  saved?: View;
  targets: Targets;
  save: Action<object, Saved>;
  onClose: () => void;
  onSaved: (saved: Saved) => void;
}

interface Props<Saved> extends Omit<EditorProps<AutomationView, Saved>, 'targets'> {
  noun: string;
  /** What the fields in `children` hold. */
  input: object;
  showsField: (field: string) => boolean;
  children: (errors: FieldErrors) => ReactNode;
}

export function AutomationDialog<Saved>(props: Props<Saved>): ReactNode {
  const { noun, saved, input, showsField, children, save, onClose, onSaved } = props;
  const { values, bind } = useDraft({ name: saved?.name ?? '', description: saved?.description ?? '' });
  const action = useSave(
    saved,
    save,
    onSaved,
    (field) => field in values || isActionField(field) || showsField(field),
  );
  const request: Record<string, unknown> = {
    ...(saved && { id: saved.id }),
    ...values,
    description: values.description || null,
    ...input,
  };
  const [sent, setSent] = useState(request);
  // An error goes once the value that it is about has changed.
  const errors = Object.fromEntries(
    Object.entries(action.fields).filter(([path]) => {
      const [name = ''] = path.split('.');
      return JSON.stringify(sent[name]) === JSON.stringify(request[name]);
    }),
  );
  return (
    <Dialog
      size="large"
      title={`${saved ? 'Edit' : 'Add'} ${noun}`}
      description={`Saving starts nothing. It acts with the role that ${saved ? 'its owner has' : 'you have'} when it fires.`}
      // The field at fault may be scrolled out of sight.
      error={
        action.message ??
        (Object.keys(errors).length > 0 ? 'Not saved: correct the marked fields.' : undefined)
      }
      onClose={onClose}
      onSubmit={() => {
        setSent(request);
        action.submit(request);
      }}
      action={action}
    >
      <div className="grid grid-cols-3 gap-x-5">
        <TextField label="Name" error={errors.name} {...bind('name')} />
        <TextField
          label="Description"
          className="col-span-2"
          error={errors.description}
          {...bind('description')}
        />
      </div>
      {children(errors)}
    </Dialog>
  );
}
