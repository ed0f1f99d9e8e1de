import type { FieldErrors } from '../../../core/errors';
import { isActive } from '../../../core/run/summary';
import type { TaskAction } from '../../../core/scheduler/action';
import { workflowVerdict } from '../../../core/workflow/verdict';
import { type SavedWorkflow, store } from '../../../store/client';
import { startSavedWorkflow } from '../../workflow-files/start';
import { cancelWorkflow } from '../../workflows/control';
import { countsOf, findWorkflow, toExecution } from '../../workflows/workflow';
import type { Task } from './task';

function savedWorkflow(id: string): Promise<Pick<SavedWorkflow, 'name' | 'pipelineId'> | null> {
  return store().savedWorkflow.findUnique({ where: { id }, select: { name: true, pipelineId: true } });
}

export const workflowRun: Task<TaskAction<'workflow_run'>> = {
  async check({ workflow_id: id }): Promise<FieldErrors> {
    return (await savedWorkflow(id)) ? {} : { workflow_id: `names no saved workflow: "${id}"` };
  },

  async subjects({ workflow_id: id }) {
    const saved = await savedWorkflow(id);
    return [{ id, label: saved?.name ?? 'Deleted workflow', pipelineId: saved?.pipelineId }];
  },

  async advance({ workflow_id }, { started: [id], caller }) {
    if (!id) {
      if (!(await savedWorkflow(workflow_id)))
        return { status: 'failed', message: `The saved workflow ${workflow_id} has been deleted.` };
      await startSavedWorkflow(caller, { id: workflow_id });
      return { status: 'running', started: true };
    }
    const workflow = await findWorkflow(id);
    if (isActive(workflow.status)) return { status: 'running' };
    const { tone, headline, explanation } = workflowVerdict(
      toExecution(workflow, (await countsOf(store(), [id]))(id)),
    );
    const message = `Workflow "${workflow.name}": ${headline}.${explanation ? ` ${explanation}` : ''}`;
    if (tone === 'match') return { status: 'completed', message };
    return tone === 'partial'
      ? { status: 'completed', message, note: headline }
      : { status: 'failed', message };
  },

  async giveUp({ started: [id = ''], caller }, seconds) {
    const { name } = await cancelWorkflow(caller, { id });
    return `Workflow "${name}" timed out after ${seconds} seconds, and was cancelled.`;
  },

  link: (_action, _savedId, id) => `/workflows/runs/${id}`,
};
