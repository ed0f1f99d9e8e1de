import { roleLabels } from '../../../core/access/roles';
import type { FieldErrors } from '../../../core/errors';
import type { Item } from '../../../core/scheduler/progress';
import type { Caller } from '../../operation';

export interface Work {
  firing: { id: string; step: number };
  subjectId: string;
  /** The ids of what `caller` has started for this subject so far, in order. They survive a crash. */
  started: readonly string[];
  /** The owner, in the role that the firing may use now. */
  caller: Caller;
}

export type Progress =
  /** `started` says that this call started something, whose wait begins now. `extraSeconds` lengthen that wait. */
  | { status: 'running'; started?: boolean; extraSeconds?: number }
  | { status: 'completed' | 'failed'; message: string; note?: string };

/** A task type. Its messages reach every role and outside receivers, so they hold no row's values. */
export interface Task<Action> {
  /** `advance` does the work itself and waits for it, so it is called apart from the other firings' passes. */
  blocks?: boolean;
  /** What is wrong with an action that is being saved, by field, such as "names no pipeline". */
  check(action: Action): Promise<FieldErrors>;
  /** What the action works through, one after another. */
  subjects(action: Action): Promise<Pick<Item, 'id' | 'label' | 'pipelineId'>[]>;
  /** Starts one thing through an operation, or looks at what it has started. Unless it `blocks`, it never waits. */
  advance(action: Action, work: Work): Promise<Progress>;
  /** Stops what has taken too long, and returns the failure text. */
  giveUp?(work: Work, seconds: number): Promise<string>;
  /** The page of the first thing that was started for a subject. */
  link(action: Action, subjectId: string, startedId: string): string;
}

export function tooLowARole({ email, role }: Caller, verb: string): string {
  return `It acts as ${email} in the ${roleLabels[role]} role, which may not ${verb}. A Manager can take it over.`;
}
