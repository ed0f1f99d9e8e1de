'use server';

import { cancelReconciliation } from '@/lib/operations/reconciliations/cancel';
import { startReconciliation } from '@/lib/operations/reconciliations/start';
import { startSuiteReconciliation } from '@/lib/operations/reconciliations/start-suite';
import { startUndo } from '@/lib/operations/reconciliations/undo';
import { cancelRun } from '@/lib/operations/runs/cancel';
import { deleteRun } from '@/lib/operations/runs/delete';
import { resumeRun } from '@/lib/operations/runs/resume';
import { startRun } from '@/lib/operations/runs/start';
import { actionOf } from '@/lib/transport/action';

export const start = actionOf(startRun);
export const cancel = actionOf(cancelRun);
export const resume = actionOf(resumeRun);
export const remove = actionOf(deleteRun);
export const reconcile = actionOf(startReconciliation);
export const repairSuite = actionOf(startSuiteReconciliation);
export const undo = actionOf(startUndo);
export const stop = actionOf(cancelReconciliation);
