'use server';

import {
  createTrigger,
  regenerateTriggerToken,
  triggers,
  updateTrigger,
} from '@/lib/operations/scheduler/triggers';
import { actionOf } from '@/lib/transport/action';

export const create = actionOf(createTrigger);
export const update = actionOf(updateTrigger);
export const regenerate = actionOf(regenerateTriggerToken);
export const run = actionOf(triggers.run);
export const setStatus = actionOf(triggers.setStatus);
export const takeOver = actionOf(triggers.takeOver);
export const remove = actionOf(triggers.remove);
