import { randomUUID } from 'node:crypto';
import type { FrozenWorkflow } from '../../core/run/frozen';
import { bothSides } from '../../core/side';
import { countOf } from '../../core/wording';
import { openLevels } from '../../core/workflow/levels/judge-table';
import type { Problem, Workflow } from '../../core/workflow/workflow';
import { storable } from '../../store/client';
import { type Context, starterOf } from '../operation';
import { findPipeline } from '../pipelines/pipeline';
import { withOptionsOf } from '../pipelines/saved-options';
import { freezeEnd } from '../runs/run';
import { raiseWorkflowEvent } from './events';
import { enqueueTables } from './workflow';

export interface Launch {
  pipelineId: string;
  name: string;
  yaml: string;
  workflow: Workflow;
  warnings: Problem[];
  savedWorkflowId: string | null;
}

/** Baselines of settings that nobody has run for this long are dropped. */
const BASELINE_DAYS = 400;

/** Stores a workflow with a job for each of its tables, and resolves to its id. */
export async function launchWorkflow(
  { workflow: { affinity, objects }, pipelineId, name, yaml, warnings, savedWorkflowId }: Launch,
  { caller, write }: Pick<Context, 'caller' | 'write'>,
): Promise<string> {
  const pipeline = await findPipeline(pipelineId);
  const id = randomUUID();
  const frozen: FrozenWorkflow = { ends: bothSides((side) => freezeEnd(pipeline[side])), role: caller.role };
  const tables = (await withOptionsOf(pipeline, objects)).map((object, position) => ({
    id: randomUUID(),
    workflowId: id,
    position,
    name: storable(object.name),
    definition: JSON.stringify(object),
    ...openLevels(object),
  }));
  const summary = `Started the workflow "${name}" of ${countOf(objects.length, 'table')} in "${pipeline.name}"`;
  await write(id, summary, async (transaction) => {
    await transaction.workflow.create({
      data: {
        id,
        name,
        pipelineId,
        savedWorkflowId,
        affinity,
        yaml: storable(yaml),
        warnings: JSON.stringify(warnings),
        frozen: JSON.stringify(frozen),
        status: 'PENDING',
        startedBy: starterOf(caller),
      },
      select: { id: true },
    });
    await transaction.workflowTable.createMany({ data: tables });
    await enqueueTables(transaction, { id, affinity }, tables);
    await raiseWorkflowEvent(transaction, id);
    const stale = new Date(Date.now() - BASELINE_DAYS * 86_400_000);
    await transaction.workflowBaseline.deleteMany({ where: { usedAt: { lt: stale } } });
  });
  return id;
}
