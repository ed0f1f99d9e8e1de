import { type TaskAction, taskLabels, type TaskType } from '@/lib/core/scheduler/action';
import { countOf } from '@/lib/core/wording';
import { type Choice, numbered } from '../ui/fields';

interface Named {
  id: string;
  name: string;
}

/** What actions can be aimed at. */
export interface Targets {
  pipelines: Named[];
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
        continue_on_failure: false,
      };
  }
}

export function describeAction(action: TaskAction, targets: Targets): string {
  const verb = taskLabels[action.task_type];
  switch (action.task_type) {
    case 'entity_validate':
      return `${verb} ${countOf(action.entity_ids.length, 'entity', 'entities')} in ${nameOf(targets.pipelines, action.pipeline_id, 'pipeline')}`;
  }
}
