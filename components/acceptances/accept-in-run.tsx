'use client';

import { type ReactNode, use, useState } from 'react';
import type { AcceptanceView } from '@/lib/core/acceptances/view';
import { Note } from '../ui/note';
import { useRead } from '../ui/use-read';
import { AcceptDialog, type Choice } from './accept-dialog';
import { RunAccepting } from './run-choices';

interface Props {
  choicesIn: (table: string) => Choice[];
  /** Draws what opens the dialog. */
  children: (open: () => void) => ReactNode;
  onDone?: () => void;
}

/** Draws nothing for a role that may not accept, or where there is nothing to choose. */
export function AcceptInRun({ choicesIn, children, onDone }: Props): ReactNode {
  const accepting = use(RunAccepting);
  const [open, setOpen] = useState(false);
  const choices = accepting ? choicesIn(accepting.table) : [];
  if (!accepting || choices.length === 0) return null;
  return (
    <>
      {children(() => setOpen(true))}
      {open && (
        <AcceptDialog
          {...{ ...accepting, choices }}
          onAccepted={() => (accepting.onAccepted?.(), onDone?.())}
          onClose={() => setOpen(false)}
        />
      )}
    </>
  );
}

/** Who accepted a difference, and why. */
export function AcceptedNote({ pipelineId, id }: { pipelineId: string | null; id: string }): ReactNode {
  const { data, error } = useRead<AcceptanceView>(`/api/pipelines/${pipelineId}/acceptances/${id}`);
  return (
    <Note kind="info">
      {data
        ? `${data.acceptedBy} accepted ${data.description}${data.until ? ` through ${data.until}` : ''}: ${data.reason}`
        : error?.code === 'NOT_FOUND'
          ? 'Its acceptance has since been withdrawn.'
          : error?.message}
    </Note>
  );
}
