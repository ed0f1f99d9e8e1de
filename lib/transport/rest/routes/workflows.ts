import { deleteSavedWorkflow } from '../../../operations/workflow-files/delete';
import { generateWorkflow } from '../../../operations/workflow-files/generate';
import { getSavedWorkflow, listSavedWorkflows } from '../../../operations/workflow-files/read';
import { createSavedWorkflow, updateSavedWorkflow } from '../../../operations/workflow-files/save';
import { startSavedWorkflow, submitWorkflow } from '../../../operations/workflow-files/start';
import {
  cancelWorkflow,
  pauseWorkflow,
  rerunWorkflow,
  resumeWorkflow,
} from '../../../operations/workflows/control';
import { deleteWorkflow, renameWorkflow } from '../../../operations/workflows/manage';
import { getWorkflow, getWorkflowYaml, listWorkflows } from '../../../operations/workflows/read';
import {
  getWorkflowTable,
  listWorkflowMetrics,
  listWorkflowRows,
} from '../../../operations/workflows/read-table';
import { collection, route, type Route } from './route';

const WORKFLOW = '/api/workflows/{id}';
const TABLE = `${WORKFLOW}/tables/{position}`;

export const workflowRoutes: Route[] = [
  ...collection('/api/workflows', {
    list: listWorkflows,
    create: submitWorkflow,
    get: getWorkflow,
    update: renameWorkflow,
    remove: deleteWorkflow,
  }),
  route('GET', `${WORKFLOW}/yaml`, getWorkflowYaml),
  route('POST', `${WORKFLOW}/pause`, pauseWorkflow),
  route('POST', `${WORKFLOW}/resume`, resumeWorkflow),
  route('POST', `${WORKFLOW}/cancel`, cancelWorkflow),
  route('POST', `${WORKFLOW}/rerun`, rerunWorkflow),
  route('GET', TABLE, getWorkflowTable),
  route('GET', `${TABLE}/metrics`, listWorkflowMetrics),
  route('GET', `${TABLE}/rows`, listWorkflowRows),
  ...collection('/api/saved-workflows', {
    list: listSavedWorkflows,
    create: createSavedWorkflow,
    get: getSavedWorkflow,
    update: updateSavedWorkflow,
    remove: deleteSavedWorkflow,
  }),
  route('POST', '/api/saved-workflows/{id}/run', startSavedWorkflow, 201),
  route('GET', '/api/pipelines/{pipelineId}/workflow', generateWorkflow),
];
