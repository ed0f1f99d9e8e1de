'use server';

import { cancelReconciliation } from '@/lib/operations/reconciliations/cancel';
import { startReconciliation } from '@/lib/operations/reconciliations/start';
import { startUndo } from '@/lib/operations/reconciliations/undo';
import { cancelRun } from '@/lib/operations/runs/cancel';
import { deleteRun } from '@/lib/operations/runs/delete';
import { resumeRun } from '@/lib/operations/runs/resume';
import { startRun } from '@/lib/operations/runs/start';
import { act, type Acted } from '@/lib/transport/action';

export async function start(input: unknown): Acted<typeof startRun> {
  return act(startRun, input);
}

export async function cancel(input: unknown): Acted<typeof cancelRun> {
  return act(cancelRun, input);
}

export async function resume(input: unknown): Acted<typeof resumeRun> {
  return act(resumeRun, input);
}

export async function remove(input: unknown): Acted<typeof deleteRun> {
  return act(deleteRun, input);
}

export async function reconcile(input: unknown): Acted<typeof startReconciliation> {
  return act(startReconciliation, input);
}

export async function undo(input: unknown): Acted<typeof startUndo> {
  return act(startUndo, input);
}

export async function stop(input: unknown): Acted<typeof cancelReconciliation> {
  return act(cancelReconciliation, input);
}
