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
import { deleteWorkflow } from '@/lib/operations/workflows/manage';
import { actionOf } from '@/lib/transport/action';

export const create = actionOf(createSavedWorkflow);
export const update = actionOf(updateSavedWorkflow);
export const removeSaved = actionOf(deleteSavedWorkflow);
export const start = actionOf(startSavedWorkflow);
export const submit = actionOf(submitWorkflow);
export const pause = actionOf(pauseWorkflow);
export const resume = actionOf(resumeWorkflow);
export const cancel = actionOf(cancelWorkflow);
export const rerun = actionOf(rerunWorkflow);
export const remove = actionOf(deleteWorkflow);
