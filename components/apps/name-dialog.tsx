'use client';

import { Pencil } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { ActionResult } from '@/lib/core/views';
import { Dialog } from '../ui/dialog';
import type { DialogOf } from '../ui/dialog-button';
import { TextField } from '../ui/fields';
import type { MenuItem } from '../ui/menu';
import { type Seen, useSave } from '../ui/use-save';

interface Props<Output> {
  title: string;
  description: string;
  /** The field of the operation's input that the name goes to. */
  field: keyof typeof LABELS;
  initial?: string;
  /** What is being renamed. */
  saved?: Seen;
  /** Further fields, above the name. */
  children?: ReactNode;
  save: (name: string, seen: Seen) => Promise<ActionResult<Output>>;
  onClose: () => void;
  onSaved?: (output: Output) => void;
}

const LABELS = { name: 'Name', title: 'Title', technicalId: 'Technical id' };

/** Asks for one name. Until it is edited, the name follows `initial`. */
export function NameDialog<Output>(props: Props<Output>): ReactNode {
  const { title, description, field, initial = '', children, save, onClose, onSaved = onClose } = props;
  const [typed, setTyped] = useState<string>();
  const action = useSave(
    props.saved,
    ({ name, ...seen }: { name: string } & Seen) => save(name, seen),
    onSaved,
    (own) => own === field,
  );
  return (
    <Dialog
      {...{ title, description, onClose }}
      onSubmit={() => action.submit({ name: typed ?? initial })}
      action={action}
    >
      {children}
      <TextField
        label={LABELS[field]}
        mono={field === 'technicalId'}
        hint={
          field === 'technicalId'
            ? 'The name by which SQL reads it: letters, digits and underscores.'
            : undefined
        }
        error={action.fields[field]}
        value={typed ?? initial}
        onChange={setTyped}
      />
    </Dialog>
  );
}

export function renameItem<Output>({ onSaved, ...props }: Omit<Props<Output>, 'onClose'>): MenuItem {
  const dialog: DialogOf = (close) => (
    <NameDialog
      {...props}
      onClose={close}
      onSaved={(output) => {
        close();
        onSaved?.(output);
      }}
    />
  );
  return { label: 'Rename', icon: Pencil, dialog };
}
