'use client';

import { type ReactNode, useState } from 'react';
import { update } from '@/app/actions/connections';
import type { ConnectionView } from '@/lib/core/views';
import { Dialog } from '../ui/dialog';
import { useSave } from '../ui/use-save';
import { ZoneField } from '../ui/zone-field';

interface Props {
  connection: ConnectionView;
  onClose: () => void;
}

export function ZoneDialog({ connection, onClose }: Props): ReactNode {
  const [timeZone, setTimeZone] = useState(connection.timeZone);
  const action = useSave(connection, update, onClose, (field) => field === 'timeZone');
  return (
    <Dialog
      size="small"
      title="Time zone of uploads"
      description="The zone of a file's times that name none, when they are compared with zoned ones."
      onClose={onClose}
      onSubmit={() => action.submit({ id: connection.id, timeZone })}
      action={action}
    >
      <ZoneField error={action.fields.timeZone} value={timeZone} onChange={setTimeZone} />
    </Dialog>
  );
}
