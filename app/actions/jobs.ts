'use server';

import { createJob, jobs, updateJob } from '@/lib/operations/scheduler/jobs';
import { actionOf } from '@/lib/transport/action';

export const create = actionOf(createJob);
export const update = actionOf(updateJob);
export const run = actionOf(jobs.run);
export const setStatus = actionOf(jobs.setStatus);
export const takeOver = actionOf(jobs.takeOver);
export const remove = actionOf(jobs.remove);
