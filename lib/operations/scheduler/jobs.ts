import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import { at } from '../../core/at';
import type { FieldErrors } from '../../core/errors';
import { parseInput } from '../../core/parse-input';
import {
  actionIn,
  actionSchema,
  anyActionFields,
  type Step,
  stepsSchema,
  type TaskAction,
} from '../../core/scheduler/action';
import { cronOf, daysAndTimeSchema, type Timing } from '../../core/scheduler/timing';
import { jobSchema, type JobView, previewSchema } from '../../core/scheduler/views';
import { UTC } from '../../core/values/zone';
import { timeZoneSchema } from '../../core/values/zone-schema';
import type { Automation } from '../../store/client';
import { byId } from '../inputs';
import { defineOperation } from '../operation';
import { automationFields, findAutomation, stepsOf, timingOf, titleOf } from './automation';
import { cronFaults, firingAfter, inWords } from './cron';
import { refuseFaults, stepFaults } from './faults';
import { sharedOperations } from './shared-operations';
import { taskOf } from './tasks';

const PREVIEWED_FIRINGS = 5;

const cronSchema = z
  .string()
  .trim()
  .min(1)
  .max(200)
  .regex(/^[\t -~]*$/, 'must be one line of plain characters')
  .overwrite((expression) => expression.replace(/[\t ]+/g, ' '));

const jobInput = z.strictObject({
  ...automationFields,
  ...anyActionFields,
  chained_events: stepsSchema.nullish().describe('They start after the main action has succeeded'),
  cron_expression: cronSchema.nullish().describe('Give this or schedule'),
  schedule: daysAndTimeSchema.nullish(),
  timezone_name: timeZoneSchema.nullish().describe('UTC by default'),
});

type JobFields = Omit<z.output<typeof jobInput>, keyof typeof automationFields>;

function actionsOf(job: Automation): { main: TaskAction; chain: Step[] } {
  const steps = stepsOf(job);
  return { main: actionIn(at(steps, 0)), chain: steps.slice(1) };
}

function timingFaults({ cron_expression, schedule }: JobFields, timing: Timing): FieldErrors {
  if (!timing.cron_expression) return { cron_expression: 'is required, unless schedule is given' };
  if (schedule && cron_expression && cron_expression !== timing.cron_expression)
    return { cron_expression: 'disagrees with schedule: give only one of them' };
  return cronFaults(timing);
}

/** Lays the given fields over those of `before`. Only what is given is checked, so a broken job can still be renamed. */
async function storedFields(
  given: JobFields,
  before?: Automation,
): Promise<{ steps: string; timing: Timing }> {
  const { chained_events, cron_expression, schedule, timezone_name, ...fields } = given;
  const old = before && { ...actionsOf(before), ...timingOf(before) };
  const changed = Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined));
  const sameType = old && (fields.task_type ?? old.main.task_type) === old.main.task_type;
  const main = parseInput(actionSchema, { ...(sameType && old.main), ...changed });
  const chain = chained_events === undefined ? old?.chain : chained_events;
  const timing: Timing = {
    cron_expression: schedule ? cronOf(schedule) : (cron_expression ?? old?.cron_expression ?? ''),
    schedule: schedule ?? (cron_expression ? null : (old?.schedule ?? null)),
    timezone_name: timezone_name ?? old?.timezone_name ?? UTC,
  };
  refuseFaults(
    timingFaults(given, timing),
    Object.keys(changed).length > 0 ? await taskOf(main).check(main) : {},
    await stepFaults('chained_events', chained_events ?? []),
  );
  return { steps: JSON.stringify([{ ...main, execution_mode: 'sync' }, ...(chain ?? [])]), timing };
}

export const jobs = sharedOperations('job', jobSchema, (job, shared): JobView => {
  const [{ main, chain }, timing] = [actionsOf(job), timingOf(job)];
  return {
    ...shared,
    ...main,
    chained_events: chain,
    ...timing,
    schedule_description: inWords(timing),
    next_run: job.nextRunAt?.toISOString() ?? null,
  };
});

export const createJob = defineOperation({
  name: 'createJob',
  summary: 'Add a schedule. Saving it starts nothing',
  permission: 'configure',
  input: jobInput,
  output: jobSchema,
  async run({ name, description, enabled = true, ...fields }, { caller, write }) {
    const { steps, timing } = await storedFields(fields);
    const job = { id: randomUUID(), kind: 'job', name, description, enabled, ownerId: caller.id, steps };
    return jobs.toView(
      await write(job.id, `Added ${titleOf(job)}`, async (transaction) => {
        const nextRunAt = enabled ? firingAfter(timing, new Date()) : null;
        return transaction.automation.create({ data: { ...job, timing: JSON.stringify(timing), nextRunAt } });
      }),
      caller.role,
    );
  },
});

export const updateJob = defineOperation({
  name: 'updateJob',
  summary: 'Change a schedule',
  permission: 'configure',
  input: byId.extend(jobInput.partial().shape),
  output: jobSchema,
  edits: jobs.edits,
  async run({ id, name, description, enabled, ...fields }, context) {
    const { steps, timing } = await storedFields(fields, await findAutomation('job', id));
    // A rename must not count as steering, as writing the same actions in another spelling would.
    const merged = Object.keys(fields).length > 0 && { steps, timing: JSON.stringify(timing) };
    return jobs.change(id, 'Changed', { name, description, enabled, ...merged }, context);
  },
});

export const previewJob = defineOperation({
  name: 'previewJob',
  summary: 'Put a cron expression in words, and list its next five firings',
  permission: 'view',
  input: z.strictObject({ cron_expression: cronSchema, timezone_name: timeZoneSchema.default(UTC) }),
  output: previewSchema,
  async run(cron) {
    refuseFaults(cronFaults(cron));
    const firings: Date[] = [];
    // One at a time, as the ticks move on, so that the list cannot differ from what happens.
    while (firings.length < PREVIEWED_FIRINGS) firings.push(firingAfter(cron, firings.at(-1) ?? new Date()));
    return { schedule_description: inWords(cron), next_runs: firings.map((firing) => firing.toISOString()) };
  },
});
