'use client';

import { Play, Save, Trash2, Workflow } from 'lucide-react';
import Link from 'next/link';
import { useRouter } from 'next/navigation';
import { type ReactNode, useState } from 'react';
import type { Action, ActionResult, PipelineView } from '@/lib/core/views';
import type { SavedWorkflowView, Started } from '@/lib/core/workflow/saved';
import { RouteLine } from '../pipelines/route-line';
import { Button, buttonClass } from '../ui/button';
import { ConfirmDialog } from '../ui/confirm-dialog';
import { type Choice, numbered, SelectField, TextField } from '../ui/fields';
import { Menu } from '../ui/menu';
import { Badge, Note } from '../ui/note';
import { PageHeader } from '../ui/page-header';
import { EmptyState } from '../ui/states';
import { useDraft } from '../ui/use-draft';
import { useLeaveGuard } from '../ui/use-leave-guard';
import { type Seen, useSave } from '../ui/use-save';
import { DownloadButton, FillButtons } from './file-buttons';
import { savedWorkflowLink, workflowRunLink, WORKFLOWS_TRAIL } from './links';
import { YamlField } from './yaml-field';

type File = Pick<SavedWorkflowView, 'name' | 'pipelineId' | 'yaml'>;

interface Props {
  /** Absent until the workflow is saved. */
  id?: string;
  version?: string;
  initial: File;
  pipelines: PipelineView[];
  start?: Action<object, Started>;
  edit?: { save: Action<object, SavedWorkflowView>; submit: Action<object, Started>; remove: Action<object> };
}

export function WorkflowEditor({ id, version, initial, pipelines, start, edit }: Props): ReactNode {
  const router = useRouter();
  const { values, change, bind } = useDraft(initial);
  const [deleting, setDeleting] = useState(false);
  const isChanged =
    values.yaml !== initial.yaml ||
    values.name.trim() !== initial.name ||
    values.pipelineId !== initial.pipelineId;
  useLeaveGuard(isChanged && values.yaml !== '');

  // One action at a time, so that the page shows only the latest failure.
  const [doing, setDoing] = useState<'fill' | 'save' | 'run'>();
  const action = useSave(
    { version },
    ({ step, ...seen }: { step: (seen: Seen) => Promise<ActionResult<unknown>> } & Seen) => step(seen),
    undefined,
    (field) => field === 'name',
  );
  function perform<T>(
    what: typeof doing,
    call: (seen: Seen) => Promise<ActionResult<T>>,
    then: (value: T) => void,
  ): void {
    if (action.busy) return;
    setDoing(what);
    action.submit({
      async step(seen) {
        const result = await call(seen);
        if (result.ok) then(result.value);
        return result;
      },
    });
  }

  function run(): void {
    const show = (started: Started): void => router.push(workflowRunLink(started.id));
    if (start && !isChanged) perform('run', () => start({ id }), show);
    else if (edit)
      perform('run', () => edit.submit({ ...values, name: values.name.trim() || undefined }), show);
  }

  const pipeline = pipelines.find((one) => one.id === values.pipelineId);
  const choices = numbered(pipelines.map((one): Choice => [one.id, one.name]));
  const header = { title: id ? initial.name : 'New workflow', trail: WORKFLOWS_TRAIL };
  if (!id && pipelines.length === 0) {
    return (
      <>
        <PageHeader {...header} />
        <EmptyState
          icon={Workflow}
          title="A workflow needs a pipeline"
          action={
            <Link href="/" className={buttonClass('primary')}>
              Go to Pipelines
            </Link>
          }
        >
          The pipeline gives it the source and the target to compare.
        </EmptyState>
      </>
    );
  }

  return (
    <>
      <PageHeader
        {...header}
        description={pipeline ? <RouteLine pipeline={pipeline} /> : 'Its pipeline was deleted.'}
      >
        {id && isChanged && (
          <span className="self-center pt-8">
            <Badge warning>Unsaved changes</Badge>
          </span>
        )}
        {edit && (
          <Button
            icon={Save}
            busy={action.busy && doing === 'save'}
            disabled={action.busy || (id !== undefined && !isChanged)}
            onClick={() =>
              perform(
                'save',
                (seen) => edit.save(id ? { id, ...values, ...seen } : values),
                (saved) => id ?? router.replace(savedWorkflowLink(saved.id)),
              )
            }
          >
            Save
          </Button>
        )}
        {(start ?? edit) && (
          <Button
            look="primary"
            icon={Play}
            busy={action.busy && doing === 'run'}
            disabled={action.busy}
            onClick={run}
          >
            {id && isChanged ? 'Run without saving' : 'Run'}
          </Button>
        )}
        {id && edit && (
          <Menu
            label="Workflow actions"
            items={[
              { label: 'Delete workflow', icon: Trash2, danger: true, onSelect: () => setDeleting(true) },
            ]}
          />
        )}
      </PageHeader>
      <Note kind="error" className="mb-3 whitespace-pre-line">
        {action.message}
      </Note>
      <div className="mb-3 flex items-start gap-2">
        <TextField
          label="Name"
          className="max-w-xs flex-1"
          disabled={!edit}
          error={action.fields.name}
          {...bind('name')}
        />
        <SelectField
          label="Pipeline"
          className="max-w-xs flex-1"
          disabled={!edit}
          choices={pipeline ? choices : [[values.pipelineId, 'A deleted pipeline'], ...choices]}
          {...bind('pipelineId')}
        />
        <div className="flex flex-1 gap-2 pt-6 *:last:ml-auto">
          {edit && (
            <FillButtons
              pipelineId={values.pipelineId}
              busy={action.busy}
              onFill={(source) => perform('fill', () => source(), change)}
            />
          )}
          <DownloadButton name={values.name} yaml={values.yaml} />
        </div>
      </div>
      <YamlField value={values.yaml} onChange={edit && bind('yaml').onChange} onSubmit={run} />

      {deleting && edit && (
        <ConfirmDialog
          title={`Delete ${initial.name}?`}
          label="Delete"
          action={() => edit.remove({ id })}
          onClose={() => setDeleting(false)}
          onDone={() => router.push('/workflows')}
        >
          Its runs stay in the history. A schedule that runs it will fail.
        </ConfirmDialog>
      )}
    </>
  );
}
