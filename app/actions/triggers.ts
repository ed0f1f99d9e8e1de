'use server';

import {
  createTrigger,
  regenerateTriggerToken,
  triggers,
  updateTrigger,
} from '@/lib/operations/scheduler/triggers';
import { act, type Acted } from '@/lib/transport/action';

export async function create(input: unknown): Acted<typeof createTrigger> {
  return act(createTrigger, input);
}

export async function update(input: unknown): Acted<typeof updateTrigger> {
  return act(updateTrigger, input);
}

export async function regenerate(input: unknown): Acted<typeof regenerateTriggerToken> {
  return act(regenerateTriggerToken, input);
}

export async function run(input: unknown): Acted<typeof triggers.run> {
  return act(triggers.run, input);
}

export async function setStatus(input: unknown): Acted<typeof triggers.setStatus> {
  return act(triggers.setStatus, input);
}

export async function takeOver(input: unknown): Acted<typeof triggers.takeOver> {
  return act(triggers.takeOver, input);
}

export async function remove(input: unknown): Acted<typeof triggers.remove> {
  return act(triggers.remove, input);
}
