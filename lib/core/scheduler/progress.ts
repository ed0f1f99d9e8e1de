/** How far a firing has come. */
import { z } from 'zod';
import { stepSchema } from './action';

export const firingStatuses = ['queued', 'running', 'completed', 'failed'] as const;
export type FiringStatus = (typeof firingStatuses)[number];

export const itemStatuses = [...firingStatuses, 'skipped'] as const;
export type ItemStatus = (typeof itemStatuses)[number];

/** One subject of an action, such as an entity. */
const itemSchema = z.object({
  id: z.string(),
  label: z.string(),
  /** For subscriptions that are narrowed to a pipeline. */
  pipelineId: z.string().optional(),
  status: z.enum(itemStatuses),
  /** When its turn came, in milliseconds since the epoch. */
  since: z.number().optional(),
  message: z.string().optional(),
  /** A few words on a success that was not a plain full match. */
  note: z.string().optional(),
});
export type Item = z.infer<typeof itemSchema>;

export const stepProgressSchema = z.object({ action: stepSchema, items: z.array(itemSchema) });
export type StepProgress = z.infer<typeof stepProgressSchema>;

export interface Ending {
  status: 'completed' | 'failed';
  message: string;
  /** Failures that do not fail the firing. */
  warning: string | null;
}

const LONGEST_MESSAGE = 10_000;

export function isOpen({ status }: Pick<Item, 'status'>): boolean {
  return status === 'queued' || status === 'running';
}

export function failuresOf(steps: readonly StepProgress[]): Item[] {
  return steps.flatMap(({ items }) => items.filter(({ status }) => status === 'failed'));
}

function textOf(items: readonly Item[]): string {
  const text = items.map(({ message }) => message).join(' | ');
  return text.length > LONGEST_MESSAGE ? `${[...text].slice(0, LONGEST_MESSAGE).join('')}…` : text;
}

/** A job does not answer for its async chained events. A trigger flow answers for all its events. */
export function endingOf(steps: readonly StepProgress[], asyncCounts: boolean): Ending {
  const counts = ({ action }: StepProgress): boolean => asyncCounts || action.execution_mode === 'sync';
  const failures = failuresOf(steps.filter(counts));
  const warning = textOf(failuresOf(steps.filter((step) => !counts(step)))) || null;
  return failures.length > 0
    ? { status: 'failed', message: textOf(failures), warning }
    : {
        status: 'completed',
        message: textOf(steps.flatMap(({ items }) => items.filter(({ message }) => message))),
        warning,
      };
}
