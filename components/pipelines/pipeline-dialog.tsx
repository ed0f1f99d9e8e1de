'use client';

import type { ReactNode } from 'react';
import { create, update } from '@/app/actions/pipelines';
import type { ConnectionView, PipelineView } from '@/lib/core/views';
import { Dialog } from '../ui/dialog';
import { type Choice, SelectField, TextField } from '../ui/fields';
import { Link } from '../ui/link';
import { useDraft } from '../ui/use-draft';
import { useSave } from '../ui/use-save';

interface Props {
  saved?: PipelineView;
  connections: ConnectionView[];
  onClose: () => void;
  onSaved?: (pipeline: PipelineView) => void;
}

export function PipelineDialog({ saved, connections, onClose, onSaved = onClose }: Props): ReactNode {
  const { values, bind } = useDraft({
    name: saved?.name ?? '',
    sourceConnectionId: saved?.sourceConnectionId ?? '',
    targetConnectionId: saved?.targetConnectionId ?? '',
  });
  const action = useSave(saved, saved ? update : create, onSaved, (field) => field in values);
  const choices: Choice[] = [
    ['', 'Choose a connection'],
    ...connections.map(({ id, name, url }): Choice => [
      id,
      connections.some((other) => other.id !== id && other.name === name) ? `${name} (${url})` : name,
    ]),
  ];
  return (
    <Dialog
      title={saved ? 'Edit pipeline' : 'Add pipeline'}
      description="A pipeline joins a source to the target that should be its copy."
      onClose={onClose}
      onSubmit={() => action.submit({ ...(saved && { id: saved.id }), ...values })}
      action={action}
    >
      <TextField label="Name" error={action.fields.name} {...bind('name')} />
      <div className="grid grid-cols-2 gap-3">
        <SelectField
          label="Source"
          choices={choices}
          hint="Only ever read."
          error={action.fields.sourceConnectionId}
          {...bind('sourceConnectionId')}
        />
        <SelectField
          label="Target"
          choices={choices}
          hint="Written only by Reconcile."
          error={action.fields.targetConnectionId}
          {...bind('targetConnectionId')}
        />
      </div>
      <p className="text-soft">
        Is a database missing? Add it under{' '}
        <Link href="/connections" className="link underline">
          Connections
        </Link>
        . To compare a file, choose Uploads as the source.
      </p>
    </Dialog>
  );
}
