'use server';

import { createJob, jobs, updateJob } from '@/lib/operations/scheduler/jobs';
import { act, type Acted } from '@/lib/transport/action';

export async function create(input: unknown): Acted<typeof createJob> {
  return act(createJob, input);
}

export async function update(input: unknown): Acted<typeof updateJob> {
  return act(updateJob, input);
}

export async function run(input: unknown): Acted<typeof jobs.run> {
  return act(jobs.run, input);
}

export async function setStatus(input: unknown): Acted<typeof jobs.setStatus> {
  return act(jobs.setStatus, input);
}

export async function takeOver(input: unknown): Acted<typeof jobs.takeOver> {
  return act(jobs.takeOver, input);
}

export async function remove(input: unknown): Acted<typeof jobs.remove> {
  return act(jobs.remove, input);
}
