import { z } from 'zod';
import { connectorFor } from '../../connectors/registry';
import { bothSides } from '../../core/side';
import { requireWorkflow } from '../../core/workflow/language/load';
import type { SavedSummary, SavedWorkflowView } from '../../core/workflow/saved';
import { type SavedWorkflow, store, type Transaction } from '../../store/client';
import { addressOf } from '../connections/connection';
import { type Editable, versionOf } from '../edits/editable';
import { found, idSchema, titleSchema } from '../inputs';
import type { FullPipeline } from '../pipelines/pipeline';

/** The text has no limit here: the loader states its own, with the right status. */
export const fileFields = {
  name: titleSchema,
  pipelineId: idSchema,
  yaml: z.string().describe('The text of the workflow file, of at most 5 MB'),
};

/** Loads a file for a pipeline, in whose two dialects its SQL is read. */
export function loadFor(
  pipeline: FullPipeline,
  yaml: string,
  strict = false,
): ReturnType<typeof requireWorkflow> {
  return requireWorkflow(
    yaml,
    strict,
    bothSides((side) => connectorFor(addressOf(pipeline[side]).engine).lexis),
  );
}

export async function findSavedWorkflow(id: string, client: Transaction = store()): Promise<SavedWorkflow> {
  return found(await client.savedWorkflow.findUnique({ where: { id } }), 'saved workflow', id);
}

export function editableSavedWorkflow({ id, name, pipelineId, yaml }: SavedWorkflow): Editable {
  return { key: id, fields: { name, pipelineId, yaml }, quoting: /^yaml$/ };
}

export function toSavedSummary<Row extends Omit<SavedWorkflow, 'yaml'>>(
  saved: Row,
): Omit<Row, 'createdAt' | 'updatedAt'> & Pick<SavedSummary, 'createdAt' | 'updatedAt'> {
  return { ...saved, createdAt: saved.createdAt.toISOString(), updatedAt: saved.updatedAt.toISOString() };
}

export function toSavedView(saved: SavedWorkflow): SavedWorkflowView {
  return { ...toSavedSummary(saved), version: versionOf(editableSavedWorkflow(saved)) };
}
