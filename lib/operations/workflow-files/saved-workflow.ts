import { z } from 'zod';
import { connectorFor } from '../../connectors/registry';
import { holdsHidden } from '../../core/access/literals';
import { MASK } from '../../core/access/mask';
import type { Role } from '../../core/access/roles';
import { shownWorkflow } from '../../core/access/shown-workflow';
import { bothSides, sides } from '../../core/side';
import { requireWorkflow } from '../../core/workflow/language/load';
import type { SavedSummary, SavedWorkflowView } from '../../core/workflow/saved';
import { type SavedWorkflow, store, type Transaction } from '../../store/client';
import { endOf } from '../access/places';
import { withheldFrom } from '../access/withheld';
import { addressOf } from '../connections/connection';
import { type Editable, versionOf } from '../edits/editable';
import { found, idSchema, titleSchema } from '../inputs';
import { type FullPipeline, withEnds } from '../pipelines/pipeline';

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

/** A saved workflow outlives its pipeline, and might then be about any table. */
export async function shownOn(pipelineId: string, yaml: string, role: Role): Promise<string> {
  const withheld = await withheldFrom(role);
  const pipeline = await store().pipeline.findUnique({ where: { id: pipelineId }, include: withEnds });
  return shownWorkflow(
    yaml,
    pipeline ? sides.map((side) => withheld.at(endOf(pipeline[side]))) : [withheld.anywhere()],
  );
}

/** With the mask in the place of a value, a file would check something else than it seems to. */
export async function refuseMaskedCopy(yaml: string, role: Role): Promise<void> {
  if (yaml.includes(MASK) && (await withheldFrom(role)).anywhere())
    throw holdsHidden('This file', 'Take that part out, or ask a Super Admin to run or save it.');
}

export async function toSavedView(saved: SavedWorkflow, role: Role): Promise<SavedWorkflowView> {
  const yaml = await shownOn(saved.pipelineId, saved.yaml, role);
  return { ...toSavedSummary(saved), yaml, version: versionOf(editableSavedWorkflow(saved)) };
}
