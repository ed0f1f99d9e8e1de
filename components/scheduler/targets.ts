import { DEFAULT_SETTLE_SECONDS, type TaskAction, type TaskType } from '@/lib/core/scheduler/action';
import { countOf } from '@/lib/core/wording';
import { type Choice, numbered } from '../ui/fields';

interface Named {
  id: string;
  name: string;
}

/** What actions can be aimed at. */
export interface Targets {
  pipelines: Named[];
  workflows: Named[];
  apps: Named[];
}

export function choicesFor(named: Named[], none: string): Choice[] {
  return [['', none], ...numbered(named.map(({ id, name }) => [id, name]))];
}

export function nameOf(named: Named[], id: string, noun: string): string {
  return named.find((one) => one.id === id)?.name ?? `a deleted ${noun}`;
}

function onlyId(named: Named[]): string {
  return (named.length === 1 && named[0]?.id) || '';
}

export function blankAction(task_type: TaskType, targets: Targets): TaskAction {
  switch (task_type) {
    case 'entity_validate':
      return {
        task_type,
        pipeline_id: onlyId(targets.pipelines),
        entity_ids: [],
        group_ids: [],
        validation_reconcile: false,
        settle_seconds: DEFAULT_SETTLE_SECONDS,
        continue_on_failure: false,
      };
    case 'workflow_run':
      return { task_type, workflow_id: onlyId(targets.workflows) };
    case 'app_run':
      return { task_type, app_id: onlyId(targets.apps) };
  }
}

export function describeAction(action: TaskAction, targets: Targets): string {
  switch (action.task_type) {
    case 'entity_validate':
      return `Validate ${countOf(action.entity_ids.length, 'entity', 'entities')} in ${nameOf(targets.pipelines, action.pipeline_id, 'pipeline')}`;
    case 'workflow_run':
      return `Run ${nameOf(targets.workflows, action.workflow_id, 'workflow')}`;
    case 'app_run':
      return `Check ${nameOf(targets.apps, action.app_id, 'app')}`;
  }
}
