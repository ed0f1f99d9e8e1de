/** What a job, a chained event or a trigger flow's event does. */
import { z } from 'zod';
import type { Permission } from '../access/roles';
import { settleSecondsSchema } from '../reconcile/request';

export const DEFAULT_SETTLE_SECONDS = 60;
const MOST_ENTITIES = 1000;
const MOST_STEPS = 20;

const id = z
  .string()
  .min(1, 'is required')
  .max(100)
  .regex(/^\P{Cc}*$/u, 'must not contain control characters');
const toggle = z.boolean().nullable().transform(Boolean).pipe(z.boolean());

/** Without defaults, which would overwrite the stored values in a partial change. */
const fields = {
  pipeline_id: id,
  entity_ids: z
    .array(id)
    .min(1, 'must name at least one entity')
    .max(MOST_ENTITIES)
    .transform((ids) => [...new Set(ids)])
    .pipe(z.array(z.string()))
    .describe('Validated one after another, in this order'),
  group_ids: z
    .array(z.string())
    .nullable()
    .transform((): string[] => [])
    .pipe(z.array(z.string()))
    .describe('Ignored'),
  validation_reconcile: toggle.describe('Write the differences to the target, instead of failing on them'),
  settle_seconds: settleSecondsSchema,
  allow_replica_target: toggle.describe('Reconcile a target that a subscription or a replica channel feeds'),
  continue_on_failure: toggle.describe('Go on to the next entity after one has failed'),
  workflow_id: id.describe('A saved workflow'),
  app_id: id,
};

export const validateFields = {
  pipeline_id: fields.pipeline_id,
  entity_ids: fields.entity_ids,
  group_ids: fields.group_ids.default([]),
  validation_reconcile: fields.validation_reconcile.default(false),
  settle_seconds: fields.settle_seconds.default(DEFAULT_SETTLE_SECONDS),
  allow_replica_target: fields.allow_replica_target.optional(),
  continue_on_failure: fields.continue_on_failure.default(false),
};

export const taskLabels = {
  entity_validate: 'Validate',
  workflow_run: 'Run a workflow',
  app_run: "Check an app's rules",
} as const;
export type TaskType = keyof typeof taskLabels;
export const taskTypes = Object.keys(taskLabels) as [TaskType, ...TaskType[]];

const taskTypeError = `must be a task type that Rowproof runs: ${taskTypes.join(', ')}`;

/** An action of any task type, with some more fields beside its own. */
// eslint-disable-next-line @typescript-eslint/explicit-module-boundary-types -- only zod can spell this type
export function actionWith<More extends z.ZodRawShape>(more: More) {
  return z.discriminatedUnion(
    'task_type',
    [
      z.strictObject({ task_type: z.literal('entity_validate'), ...validateFields, ...more }),
      z.strictObject({ task_type: z.literal('workflow_run'), workflow_id: fields.workflow_id, ...more }),
      z.strictObject({ task_type: z.literal('app_run'), app_id: fields.app_id, ...more }),
    ],
    { error: (issue) => (issue.code === 'invalid_union' ? taskTypeError : undefined) },
  );
}

/** Every task type's fields, for a job, which holds its main action among its own fields. */
export const anyActionFields = z
  .object({
    task_type: z.enum(taskTypes, taskTypeError),
    ...fields,
  })
  .partial().shape;

export const actionSchema = actionWith({});
export type TaskAction<Type extends TaskType = TaskType> = Extract<
  z.output<typeof actionSchema>,
  { task_type: Type }
>;

/** The action alone, out of a job or a step. */
export function actionIn(holder: TaskAction): TaskAction {
  return Object.fromEntries(Object.entries(holder).filter(([name]) => name in anyActionFields)) as TaskAction;
}

export const stepSchema = actionWith({
  execution_mode: z
    .enum(['async', 'sync'])
    .default('async')
    .describe('The next event waits for a sync one, and does not start if it fails'),
});
export type Step = z.output<typeof stepSchema>;
export const stepsSchema = z.array(stepSchema).max(MOST_STEPS);

/** The pipelines whose entities these actions validate. */
export function pipelinesIn(actions: readonly TaskAction[]): string[] {
  return actions.flatMap((action) => (action.task_type === 'entity_validate' ? [action.pipeline_id] : []));
}

/** What it takes to fire these actions by hand. */
export function permissionFor(actions: readonly TaskAction[]): Permission {
  return actions.some((action) => action.task_type === 'entity_validate' && action.validation_reconcile)
    ? 'reconcile'
    : 'run';
}
