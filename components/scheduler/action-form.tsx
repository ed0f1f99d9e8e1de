'use client';

import type { ReactNode } from 'react';
import type { FieldErrors } from '@/lib/core/errors';
import { type TaskAction, taskLabels, taskTypes } from '@/lib/core/scheduler/action';
import { SelectField, Tick } from '../ui/fields';
import { Note } from '../ui/note';
import { NumberField } from '../ui/number-field';
import { EntityPicker } from './entity-picker';
import { blankAction, choicesFor, type Targets } from './targets';

interface Props<Action> {
  action: Action;
  targets: Targets;
  /** By the action's own field names. */
  errors: FieldErrors;
  onChange: (action: Action) => void;
}

/** Whether an action form, or a list of them, shows this field's error. */
export function isActionField(field: string): boolean {
  return /^(?:\w+\.\d+\.)?(?:pipeline_id|entity_ids|settle_seconds|workflow_id|app_id)$/.test(field);
}

function ValidateFields({
  action,
  targets,
  errors,
  onChange,
}: Props<TaskAction<'entity_validate'>>): ReactNode {
  const change = (changes: Partial<typeof action>): void => onChange({ ...action, ...changes });
  return (
    <>
      <SelectField
        label="Pipeline"
        choices={choicesFor(targets.pipelines, 'Choose a pipeline')}
        error={errors.pipeline_id}
        value={action.pipeline_id}
        onChange={(pipeline_id) => change({ pipeline_id, entity_ids: [] })}
      />
      <div className="col-span-2">
        <EntityPicker
          key={action.pipeline_id}
          pipelineId={action.pipeline_id}
          chosen={action.entity_ids}
          error={errors.entity_ids}
          onChange={(entity_ids) => change({ entity_ids })}
        />
      </div>
      <Tick
        label="Reconcile differences"
        hint={
          action.validation_reconcile
            ? 'It fails only on what could not be fixed.'
            : 'Report only: any difference fails it, and nothing is written.'
        }
        checked={action.validation_reconcile}
        onChange={(validation_reconcile) => change({ validation_reconcile })}
      />
      <Tick
        label="Go on after a failure"
        hint="Otherwise the first entity that fails stops the rest."
        checked={action.continue_on_failure}
        onChange={(continue_on_failure) => change({ continue_on_failure })}
      />
      {(action.validation_reconcile || errors.settle_seconds) && (
        <NumberField
          label="Settling time (seconds)"
          hint="A row is written only if both sides stay the same for this long. Set it above the copy's lag."
          error={errors.settle_seconds}
          value={action.settle_seconds}
          // An empty field is refused on saving. As 0, it would turn the wait off.
          onChange={(seconds) => change({ settle_seconds: seconds ?? NaN })}
        />
      )}
      {action.validation_reconcile && (
        <Tick
          label="Allow writing to a replica"
          hint="Without it, a target that replication feeds is not reconciled."
          checked={action.allow_replica_target ?? false}
          onChange={(allow_replica_target) => change({ allow_replica_target })}
        />
      )}
      <Note kind="warning" className="col-span-2">
        {action.validation_reconcile &&
          'Each firing inserts, updates and deletes rows of the target without asking. It refuses mass deletes and skips deletes that would cascade.'}
      </Note>
    </>
  );
}

/** The one form for a job's main action, a chained event and a trigger flow's event. */
export function ActionForm({ action, ...rest }: Props<TaskAction>): ReactNode {
  return (
    <div className="grid grid-cols-2 gap-3">
      <SelectField
        label="Action"
        choices={taskTypes.map((type) => [type, taskLabels[type]] as const)}
        value={action.task_type}
        onChange={(type) => rest.onChange(blankAction(type, rest.targets))}
      />
      {action.task_type === 'entity_validate' && <ValidateFields action={action} {...rest} />}
      {action.task_type === 'workflow_run' && (
        <SelectField
          label="Workflow"
          choices={choicesFor(rest.targets.workflows, 'Choose a saved workflow')}
          hint="It fails when a table fails or has no verdict."
          error={rest.errors.workflow_id}
          value={action.workflow_id}
          onChange={(workflow_id) => rest.onChange({ ...action, workflow_id })}
        />
      )}
      {action.task_type === 'app_run' && (
        <SelectField
          label="App"
          choices={choicesFor(rest.targets.apps, 'Choose an app')}
          hint="It fails when a row breaks a rule."
          error={rest.errors.app_id}
          value={action.app_id}
          onChange={(app_id) => rest.onChange({ ...action, app_id })}
        />
      )}
    </div>
  );
}
