import type { TaskAction, TaskType } from '../../../core/scheduler/action';
import { appRun } from './app-run';
import { entityValidate } from './entity-validate';
import type { Task } from './task';
import { workflowRun } from './workflow-run';

const tasks: { [Type in TaskType]: Task<TaskAction<Type>> } = {
  entity_validate: entityValidate,
  workflow_run: workflowRun,
  app_run: appRun,
};

export function taskOf(action: TaskAction): Task<TaskAction> {
  return tasks[action.task_type];
}
