'use client';

import type { ReactNode } from 'react';
import { create, update } from '@/app/actions/users';
import { type Role, roleLabels, roles } from '@/lib/core/access/roles';
import type { UserView } from '@/lib/core/views';
import { Dialog } from '../ui/dialog';
import { SelectField, TextField, Tick } from '../ui/fields';
import { useDraft } from '../ui/use-draft';
import { useSave } from '../ui/use-save';

const ROLE_HINTS: Record<Role, string> = {
  VIEWER: 'Browses run history and differences.',
  OPERATOR: 'Also starts and cancels runs.',
  MANAGER: 'Also reconciles, and edits connections and pipelines.',
  SUPER_ADMIN: 'Also manages users and data access policies.',
};

export function UserDialog({ saved, onClose }: { saved?: UserView; onClose: () => void }): ReactNode {
  const { values, bind, change } = useDraft({
    email: saved?.email ?? '',
    password: '',
    role: saved?.role ?? 'VIEWER',
    disabled: saved?.disabled ?? false,
  });
  const action = useSave(saved, saved ? update : create, onClose, (field) => field in values);
  const { email, password, role, disabled } = values;
  return (
    <Dialog
      size="small"
      title={saved ? 'Edit user' : 'Add user'}
      description="A change of role takes effect at once."
      onClose={onClose}
      onSubmit={() =>
        action.submit(
          saved
            ? { id: saved.id, email, role, disabled, password: password || undefined }
            : { email, password, role },
        )
      }
      action={action}
    >
      <TextField label="Email" inputMode="email" error={action.fields.email} {...bind('email')} />
      <TextField
        label="Password"
        type="password"
        autoComplete="new-password"
        placeholder={saved && (saved.hasPassword ? 'Unchanged' : 'None')}
        hint="At least 8 characters."
        error={action.fields.password}
        {...bind('password')}
      />
      <SelectField
        label="Role"
        choices={roles.map((one) => [one, roleLabels[one]])}
        hint={`${ROLE_HINTS[role]}${saved?.singleSignOn ? ' Their groups set the role again at each single sign-on.' : ''}`}
        {...bind('role')}
      />
      {saved && (
        <Tick
          label="Disabled"
          hint="Cannot sign in, and their tokens stop working."
          checked={disabled}
          onChange={(on) => change({ disabled: on })}
        />
      )}
    </Dialog>
  );
}
