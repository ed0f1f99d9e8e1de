import { z } from 'zod';
import type { SavedSummary } from '../../core/workflow/saved';
import { type SavedWorkflow, store } from '../../store/client';
import { found, idSchema, titleSchema } from '../inputs';

/** The text has no limit here: the loader states its own, with the right status. */
export const fileFields = {
  name: titleSchema,
  pipelineId: idSchema,
  yaml: z.string().describe('The text of the workflow file, of at most 5 MB'),
};

export async function findSavedWorkflow(id: string): Promise<SavedWorkflow> {
  return found(await store().savedWorkflow.findUnique({ where: { id } }), 'saved workflow', id);
}

export function toSavedView<Row extends Omit<SavedWorkflow, 'yaml'>>(
  saved: Row,
): Omit<Row, 'createdAt' | 'updatedAt'> & Pick<SavedSummary, 'createdAt' | 'updatedAt'> {
  return { ...saved, createdAt: saved.createdAt.toISOString(), updatedAt: saved.updatedAt.toISOString() };
}
