'use client';

import { type ReactNode, useState } from 'react';
import type { Action, ConnectionView } from '@/lib/core/views';
import { Dialog, DialogButtons } from '../ui/dialog';
import { useSave } from '../ui/use-save';
import { ZoneField } from '../ui/zone-field';

interface Props {
  connection: ConnectionView;
  save: Action<object>;
  onClose: () => void;
}

export function ZoneDialog({ connection, save, onClose }: Props): ReactNode {
  const [timeZone, setTimeZone] = useState(connection.timeZone);
  const { submit, busy, fields, message } = useSave(
    connection,
    save,
    onClose,
    (field) => field === 'timeZone',
  );
  return (
    <Dialog
      size="small"
      title="Time zone of uploads"
      description="The zone of a file's times that name none, when they are compared with zoned ones."
      error={message}
      onClose={onClose}
      onSubmit={() => submit({ id: connection.id, timeZone })}
      footer={<DialogButtons label="Save" {...{ busy, onClose }} />}
    >
      <ZoneField error={fields.timeZone} value={timeZone} onChange={setTimeZone} />
    </Dialog>
  );
}
