'use client';

import { type ReactNode, useState } from 'react';
import { savePassword } from '@/app/actions/sign-in';
import { Button } from '../ui/button';
import { TextField } from '../ui/fields';
import { Form } from '../ui/form';
import { Note } from '../ui/note';
import { useAction } from '../ui/use-action';
import { useDraft } from '../ui/use-draft';

const BLANK = { currentPassword: '', newPassword: '' };

export function PasswordForm(): ReactNode {
  const { values, bind, change } = useDraft(BLANK);
  const [changed, setChanged] = useState(false);
  const onDone = (): void => {
    change(BLANK);
    setChanged(true);
  };
  const { submit, busy, fields, message } = useAction(savePassword, onDone, (field) => field in BLANK);
  return (
    <Form
      className="grid max-w-sm justify-items-stretch gap-3"
      onSubmit={() => {
        setChanged(false);
        submit(values);
      }}
    >
      <TextField
        label="Current password"
        type="password"
        autoComplete="current-password"
        error={fields.currentPassword}
        {...bind('currentPassword')}
      />
      <TextField
        label="New password"
        type="password"
        autoComplete="new-password"
        hint="At least 8 characters."
        error={fields.newPassword}
        {...bind('newPassword')}
      />
      <Note kind="error">{message}</Note>
      <Note kind="success">{changed && 'Your password is changed.'}</Note>
      <Button type="submit" look="primary" busy={busy} className="justify-self-start">
        Change password
      </Button>
    </Form>
  );
}
