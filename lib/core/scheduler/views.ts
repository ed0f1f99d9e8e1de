/** What the REST API and the pages show of jobs, trigger flows and their firings. */
import { z } from 'zod';
import { roles } from '../access/roles';
import { eventTypes } from '../events/catalog';
import { versionSchema } from '../version';
import { actionWith, stepsSchema, taskTypes } from './action';
import { firingStatuses, itemStatuses } from './progress';
import { daysAndTimeSchema } from './timing';

export const automationKinds = {
  job: { noun: 'schedule', route: '/api/jobs', page: '/scheduler/schedules' },
  trigger: { noun: 'trigger flow', route: '/api/triggers', page: '/scheduler/events' },
} as const;
export type AutomationKind = keyof typeof automationKinds;

const text = z.string().nullable();

export const automationSchema = z.object({
  id: z.string(),
  name: z.string(),
  description: text,
  enabled: z.boolean(),
  owner_id: z.string(),
  owner_email: text.describe('Null once the owner is deleted'),
  acting_role: z.enum(roles).nullable().describe('Null while the owner is deleted or disabled'),
  running: z.boolean(),
  last_run: text.describe('When the last firing that has ended was fired'),
  last_successful_run: text,
  last_error_message: text.describe('Cleared by a success'),
  last_run_error_time: text,
  last_warning_message: text.describe("The failures of the last firing's async chained events"),
  version: versionSchema,
  created_at: z.string(),
  updated_at: z.string(),
});
export type AutomationView = z.infer<typeof automationSchema>;

export const jobSchema = actionWith({
  ...automationSchema.shape,
  chained_events: stepsSchema,
  cron_expression: z.string(),
  schedule: daysAndTimeSchema.nullable(),
  timezone_name: z.string(),
  schedule_description: z.string(),
  next_run: text,
});
export type JobView = z.infer<typeof jobSchema>;

export const triggerSchema = automationSchema.extend({
  events: stepsSchema,
  platform_event: z.enum(eventTypes).nullable(),
  platform_event_pipeline_id: text,
});
export type TriggerView = z.infer<typeof triggerSchema>;

export const triggerWithTokenSchema = triggerSchema.extend({
  secret_token: z.string().describe('Shown only now'),
});
export type TriggerWithToken = z.infer<typeof triggerWithTokenSchema>;

export const previewSchema = z.object({ schedule_description: z.string(), next_runs: z.array(z.string()) });
export type Preview = z.infer<typeof previewSchema>;

export const firingSources = ['schedule', 'manual', 'platform_event', 'webhook'] as const;
export type FiringSource = (typeof firingSources)[number];

export const firingSchema = z
  .object({
    id: z.string(),
    status: z.enum(firingStatuses),
    message: text,
    source: z.enum(firingSources),
    fired_by: text,
    fired_at: z.string(),
    ended_at: text,
    skipped_count: z
      .number()
      .describe('Ticks that fell due while it ran, or events of its own making that did not fire it again'),
    steps: z.array(
      z.object({
        task_type: z.enum(taskTypes),
        items: z.array(
          z.object({
            id: z.string(),
            label: z.string(),
            status: z.enum(itemStatuses),
            message: text,
            note: text,
            run_id: text,
            url: text.describe('The page of what it started'),
          }),
        ),
      }),
    ),
  })
  .meta({ id: 'Firing' });
export type FiringView = z.infer<typeof firingSchema>;

export const firedSchema = z.object({
  firing_id: z.string(),
  status: z.enum(['queued', 'completed', 'failed']),
  message: z.string(),
});
export type Fired = z.infer<typeof firedSchema>;
