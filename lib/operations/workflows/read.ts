import { z } from 'zod';
import { shownWorkflow } from '../../core/access/shown-workflow';
import { countTables } from '../../core/workflow/levels/judge-table';
import { executionSchema, workflowResultSchema } from '../../core/workflow/results';
import { store } from '../../store/client';
import { documentIn } from '../../store/documents';
import { versionOf } from '../edits/editable';
import { byId, found, idSchema, pageOf, paging } from '../inputs';
import { readPage } from '../listing';
import { defineOperation } from '../operation';
import { messageFor, withheldOf } from './masking';
import {
  countsOf,
  editableWorkflow,
  frozenWorkflowOf,
  toExecution,
  toTableResult,
  WITHOUT_DETAIL,
  WITHOUT_FILE,
} from './workflow';

const warningsOf = documentIn('Workflow', 'warnings', workflowResultSchema.shape.warnings);

export const listWorkflows = defineOperation({
  name: 'listWorkflows',
  summary: 'List workflow runs, newest first',
  permission: 'view',
  input: z.strictObject({ pipelineId: idSchema.optional(), savedWorkflowId: idSchema.optional(), ...paging }),
  output: pageOf(executionSchema),
  async run({ limit, offset, ...where }) {
    const { items, total } = await readPage(
      store().workflow,
      { where, omit: WITHOUT_FILE, orderBy: [{ startedAt: 'desc' }, { id: 'asc' }] },
      { limit, offset },
    );
    const ids = items.map(({ id }) => id);
    const counts = await countsOf(store(), ids);
    return { items: items.map((workflow) => toExecution(workflow, counts(workflow.id))), total };
  },
});

export const getWorkflow = defineOperation({
  name: 'getWorkflow',
  summary: 'Read a workflow run: its status, and the result of each table at each level',
  permission: 'view',
  input: byId,
  output: workflowResultSchema,
  async run({ id }, { caller }) {
    // The status is read before the tables, so one that has ended never comes with tables that have not.
    const workflow = found(
      await store().workflow.findUnique({ where: { id }, omit: { yaml: true } }),
      'workflow',
      id,
    );
    const tables = await store().workflowTable.findMany({
      where: { workflowId: id },
      omit: WITHOUT_DETAIL,
      orderBy: { position: 'asc' },
    });
    const message = messageFor(await withheldOf(frozenWorkflowOf(workflow), caller.role));
    return {
      ...toExecution(workflow, {
        counts: countTables(tables.map((table) => ({ ...table, count: 1 }))),
        toleratedValues: tables.reduce((sum, table) => sum + table.toleratedValues, 0),
      }),
      version: versionOf(editableWorkflow(workflow)),
      warnings: warningsOf(workflow),
      tables: tables.map((table) => toTableResult(table, message)),
    };
  },
});

export const getWorkflowYaml = defineOperation({
  name: 'getWorkflowYaml',
  summary: 'Read the file that a workflow run was started from',
  permission: 'view',
  input: byId,
  output: z.object({ yaml: z.string() }),
  async run({ id }, { caller }) {
    const workflow = found(await store().workflow.findUnique({ where: { id } }), 'workflow', id);
    const { source, target } = await withheldOf(frozenWorkflowOf(workflow), caller.role);
    return { yaml: shownWorkflow(workflow.yaml, [source, target]) };
  },
});
