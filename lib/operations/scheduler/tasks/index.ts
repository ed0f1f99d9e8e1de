import type { TaskAction, TaskType } from '../../../core/scheduler/action';
import { entityValidate } from './entity-validate';
import type { Task } from './task';

const tasks: { [Type in TaskType]: Task<TaskAction<Type>> } = {
  entity_validate: entityValidate,
};

export function taskOf(action: TaskAction): Task<TaskAction> {
  return tasks[action.task_type];
}
