'use client';

import { ClipboardCheck, History, Play, SlidersHorizontal } from 'lucide-react';
import { useRouter } from 'next/navigation';
import type { ReactNode } from 'react';
import { start } from '@/app/actions/suites';
import { may, type Role } from '@/lib/core/access/roles';
import type { Board } from '@/lib/core/signoff/board';
import type { PipelineView } from '@/lib/core/views';
import { signoffLink } from '../links';
import { PipelineTabs } from '../pipelines/pipeline-tabs';
import { RouteLine } from '../pipelines/route-line';
import { Button } from '../ui/button';
import { DialogButton } from '../ui/dialog-button';
import { Note } from '../ui/note';
import { PageHeader } from '../ui/page-header';
import { EmptyState } from '../ui/states';
import { useAction } from '../ui/use-action';
import { HistoryDialog } from './history-dialog';
import { ScopeDialog } from './scope-dialog';
import { SignoffResult } from './signoff-result';
import { useBoard } from './use-board';

interface Props {
  pipeline: PipelineView;
  /** The first page of the sign-off that is shown, if the pipeline has had one. */
  initial: Board | undefined;
  role: Role;
}

export function SignoffPage({ pipeline, initial, role }: Props): ReactNode {
  const pipelineId = pipeline.id;
  const router = useRouter();
  const view = useBoard(initial);
  const { board } = view;
  const open = ({ id }: { id: string }): void => router.push(signoffLink(pipelineId, id));
  const starting = useAction(start, open);
  const repeat = { pipelineId, scope: board?.scope, options: board?.options };
  const again = may(role, 'run') ? () => starting.submit(repeat) : undefined;
  const isRunning = board?.verdict === null;

  return (
    <>
      <PageHeader
        title={pipeline.name}
        description={<RouteLine pipeline={pipeline} />}
        trail={[['/', 'Pipelines']]}
      >
        {board && (
          <DialogButton
            look="quiet"
            icon={History}
            dialog={(onClose) => <HistoryDialog shown={board.id} {...{ pipelineId, onClose }} />}
          >
            History
          </DialogButton>
        )}
        {again && (
          <>
            <DialogButton
              icon={SlidersHorizontal}
              disabled={isRunning}
              dialog={(onClose) => <ScopeDialog last={board} onStarted={open} {...{ pipelineId, onClose }} />}
            >
              Scope
            </DialogButton>
            <Button
              look={board?.verdict === 'PASS' ? 'plain' : 'primary'}
              icon={Play}
              busy={starting.busy}
              disabled={isRunning}
              onClick={again}
            >
              Start sign-off
            </Button>
          </>
        )}
      </PageHeader>
      <PipelineTabs pipelineId={pipelineId} />
      <div data-narrow className="grid grid-cols-1 gap-3">
        <Note kind="error">
          {starting.message ?? (view.error && `This page may be out of date. ${view.error.message}`)}
        </Note>
        {board ? (
          <SignoffResult {...{ pipelineId, board, view, role, again }} />
        ) : (
          <EmptyState icon={ClipboardCheck} title="Can you cut over?">
            A sign-off compares every table of the source with the target: its rows, keys, indexes and
            constraints. It needs no entities, and writes to neither side.{' '}
            {!again && 'An Operator can start one.'}
          </EmptyState>
        )}
      </div>
    </>
  );
}
