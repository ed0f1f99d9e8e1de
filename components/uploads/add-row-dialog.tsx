'use client';

import { type ReactNode, useState } from 'react';
import type { DatasetColumn } from '@/lib/core/apps/views';
import { dataTypeLabels, isMoment, isNumeric } from '@/lib/core/rules/data-types';
import { exampleValue } from '@/lib/core/rules/operands';
import type { Action } from '@/lib/core/views';
import { capitalize } from '@/lib/core/wording';
import { Dialog } from '../ui/dialog';
import { TextField } from '../ui/fields';
import { useAction } from '../ui/use-action';

interface Props {
  columns: DatasetColumn[];
  add: Action<Record<string, string>>;
  onClose: () => void;
  onAdded: () => void;
}

export function AddRowDialog({ columns, add, onClose, onAdded }: Props): ReactNode {
  const [typed, setTyped] = useState(new Map<string, string>());
  const action = useAction(add, onAdded);
  return (
    <Dialog
      title="Add row"
      description="It goes at the end. A field left empty is NULL, and no rule refuses a value."
      onClose={onClose}
      onSubmit={() => action.submit(Object.fromEntries([...typed].filter(([, value]) => value !== '')))}
      action={action}
      label="Add row"
    >
      <div className="grid grid-cols-2 gap-3">
        {columns.map(({ name, type, masked }) => (
          <TextField
            key={name}
            mono
            label={name}
            className="wrap-anywhere"
            disabled={masked}
            hint={isNumeric(type) || isMoment(type) ? capitalize(exampleValue(type)) : dataTypeLabels[type]}
            value={typed.get(name) ?? ''}
            onChange={(value) => setTyped(new Map(typed).set(name, value))}
          />
        ))}
      </div>
    </Dialog>
  );
}
