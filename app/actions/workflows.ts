'use server';

import { deleteSavedWorkflow } from '@/lib/operations/workflow-files/delete';
import { createSavedWorkflow, updateSavedWorkflow } from '@/lib/operations/workflow-files/save';
import { startSavedWorkflow, submitWorkflow } from '@/lib/operations/workflow-files/start';
import {
  cancelWorkflow,
  pauseWorkflow,
  rerunWorkflow,
  resumeWorkflow,
} from '@/lib/operations/workflows/control';
import { deleteWorkflow } from '@/lib/operations/workflows/delete';
import { act, type Acted } from '@/lib/transport/action';

export async function create(input: unknown): Acted<typeof createSavedWorkflow> {
  return act(createSavedWorkflow, input);
}

export async function update(input: unknown): Acted<typeof updateSavedWorkflow> {
  return act(updateSavedWorkflow, input);
}

export async function removeSaved(input: unknown): Acted<typeof deleteSavedWorkflow> {
  return act(deleteSavedWorkflow, input);
}

export async function start(input: unknown): Acted<typeof startSavedWorkflow> {
  return act(startSavedWorkflow, input);
}

export async function submit(input: unknown): Acted<typeof submitWorkflow> {
  return act(submitWorkflow, input);
}

export async function pause(input: unknown): Acted<typeof pauseWorkflow> {
  return act(pauseWorkflow, input);
}

export async function resume(input: unknown): Acted<typeof resumeWorkflow> {
  return act(resumeWorkflow, input);
}

export async function cancel(input: unknown): Acted<typeof cancelWorkflow> {
  return act(cancelWorkflow, input);
}

export async function rerun(input: unknown): Acted<typeof rerunWorkflow> {
  return act(rerunWorkflow, input);
}

export async function remove(input: unknown): Acted<typeof deleteWorkflow> {
  return act(deleteWorkflow, input);
}
