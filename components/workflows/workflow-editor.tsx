'use client';

import { Play, Save, Workflow } from 'lucide-react';
import { useRouter } from 'next/navigation';
import { type ReactNode, useState } from 'react';
import { create, removeSaved, start, submit, update } from '@/app/actions/workflows';
import type { ActionResult, PipelineView } from '@/lib/core/views';
import type { SavedWorkflowView, Started } from '@/lib/core/workflow/saved';
import { RouteLine } from '../pipelines/route-line';
import { Button, buttonClass } from '../ui/button';
import { deleteItem } from '../ui/confirm-dialog';
import { type Choice, numbered, SelectField, TextField } from '../ui/fields';
import { Link } from '../ui/link';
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
  mayRun: boolean;
  mayEdit: boolean;
}

export function WorkflowEditor({ id, version, initial, pipelines, mayRun, mayEdit }: Props): ReactNode {
  const router = useRouter();
  const { values, change, bind } = useDraft(initial);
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
    if (id && mayRun && !isChanged) perform('run', () => start({ id }), show);
    else if (mayEdit)
      perform('run', () => submit({ ...values, name: values.name.trim() || undefined }), show);
  }

  const pipeline = pipelines.find((one) => one.id === values.pipelineId);
  const choices = numbered(pipelines.map((one): Choice => [one.id, one.name]));
  const deletion = deleteItem({
    title: `Delete ${initial.name}?`,
    text: 'Its runs stay in the history. A schedule that runs it will fail.',
    action: () => removeSaved({ id }),
    onDone: () => router.push('/workflows'),
  });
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
        {mayEdit && (
          <Button
            icon={Save}
            busy={action.busy && doing === 'save'}
            disabled={action.busy || (id !== undefined && !isChanged)}
            onClick={() =>
              perform(
                'save',
                (seen) => (id ? update({ id, ...values, ...seen }) : create(values)),
                (saved) => id ?? router.replace(savedWorkflowLink(saved.id)),
              )
            }
          >
            Save
          </Button>
        )}
        {mayRun && (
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
        {id && mayEdit && (
          <Menu label="Workflow actions" items={[{ ...deletion, label: 'Delete workflow' }]} />
        )}
      </PageHeader>
      <Note kind="error" className="mb-3 whitespace-pre-line">
        {action.message}
      </Note>
      <div className="mb-3 flex items-start gap-2">
        <TextField
          label="Name"
          className="max-w-xs flex-1"
          disabled={!mayEdit}
          error={action.fields.name}
          {...bind('name')}
        />
        <SelectField
          label="Pipeline"
          className="max-w-xs flex-1"
          disabled={!mayEdit}
          choices={pipeline ? choices : [[values.pipelineId, 'A deleted pipeline'], ...choices]}
          {...bind('pipelineId')}
        />
        <div className="flex flex-1 gap-2 pt-6 *:last:ml-auto">
          {mayEdit && (
            <FillButtons
              pipelineId={values.pipelineId}
              busy={action.busy}
              onFill={(source) => perform('fill', () => source(), change)}
            />
          )}
          <DownloadButton name={values.name} yaml={values.yaml} />
        </div>
      </div>
      <YamlField value={values.yaml} onChange={mayEdit ? bind('yaml').onChange : undefined} onSubmit={run} />
    </>
  );
}
