import { z } from 'zod';
import type { KeyRange } from '../../connectors/connector';
import { MASK } from '../../core/access/mask';
import type { Role } from '../../core/access/roles';
import type { Row } from '../../core/values/value';
import { shownValue } from '../../core/workflow/levels/row-checks';
import {
  checkResults,
  type MetricCheck,
  metricCheckSchema,
  partitionResultSchema,
  rowCheckSchema,
  type RowResult,
  rowResults,
  tableDetailSchema,
} from '../../core/workflow/results';
import type { TablePlan } from '../../engine/workflow/table-plan';
import { store, type WorkflowTable } from '../../store/client';
import { documentIn } from '../../store/documents';
import { byId, found, pageOf, paging } from '../inputs';
import { readPage } from '../listing';
import { defineOperation } from '../operation';
import { viewOf } from '../view';
import { messageFor, type TableMasking, tableMasking, withheldOf } from './masking';
import { findWorkflow, frozenWorkflowOf, objectOf, planOf, rangeOf, toTableResult } from './workflow';

const byPosition = byId.extend({ position: paging.offset.unwrap() });

interface VisibleTable extends TableMasking {
  table: WorkflowTable;
  plan: TablePlan | undefined;
  message: (text: string) => string;
}

async function visibleTable(workflowId: string, position: number, role: Role): Promise<VisibleTable> {
  const withheld = await withheldOf(frozenWorkflowOf(await findWorkflow(workflowId)), role);
  const where = { workflowId_position: { workflowId, position } };
  const table = found(
    await store().workflowTable.findUnique({ where }),
    'table of this workflow',
    String(position),
  );
  const plan = planOf(table);
  return { table, plan, message: messageFor(withheld), ...tableMasking(withheld, objectOf(table), plan) };
}

function describeRange({ after, through }: KeyRange, columns: string[], masking: TableMasking): string {
  const list = (parts: (string | null)[]): string =>
    parts.length === 1 ? parts.join('') : `(${parts.join(', ')})`;
  const shown = (key: Row): string =>
    list(key.map((value, part) => (masking.hidesColumn(columns[part] ?? '') ? MASK : shownValue(value))));
  if (!after) return through ? `${list(columns)} ≤ ${shown(through)}` : 'All rows';
  return through
    ? `${shown(after)} < ${list(columns)} ≤ ${shown(through)}`
    : `${list(columns)} > ${shown(after)}`;
}

const schemaChecksOf = documentIn('WorkflowTable', 'schemaChecks', tableDetailSchema.shape.schemaChecks);
const keyOf = documentIn('WorkflowRow', 'key', rowCheckSchema.shape.key);
const cellsOf = documentIn('WorkflowRow', 'cells', rowCheckSchema.shape.cells);

export const getWorkflowTable = defineOperation({
  name: 'getWorkflowTable',
  summary: 'Read one table of a workflow run: its schema results, its partitions and their errors',
  permission: 'view',
  input: byPosition,
  output: tableDetailSchema,
  async run({ id, position }, { caller }) {
    const visible = await visibleTable(id, position, caller.role);
    const { table, plan, message } = visible;
    const where = { tableId: table.id };
    const partitions = await store().workflowPartition.findMany({
      where,
      omit: { metrics: true },
      orderBy: { index: 'asc' },
    });
    const groups = await store().workflowRow.groupBy({
      by: ['result'],
      where,
      _count: true,
      orderBy: { result: 'asc' },
    });
    const partitionColumns = plan?.partitionColumns ?? [];
    return {
      ...toTableResult(table, message),
      sourceTable: plan?.spec.sourceTable ?? null,
      targetTable: plan?.spec.targetTable ?? null,
      objectType:
        objectOf(table).objectType ??
        (!plan ? null : plan.sides.target.table.isView ? ('VIEW' as const) : ('TABLE' as const)),
      indexColumns: plan?.spec.key ?? [],
      partitionColumns,
      schemaChecks: schemaChecksOf(table).map((check) => visible.shownCheck(check)),
      partitionResults: partitions.map((partition) =>
        viewOf(partitionResultSchema, {
          ...partition,
          range: describeRange(rangeOf(partition), partitionColumns, visible),
          metrics: partition.metricsResult,
          rows: partition.rowsResult,
          error: partition.error && message(partition.error),
        }),
      ),
      rowCounts: groups.map(({ result, _count }) => ({ result: result as RowResult, count: _count })),
    };
  },
});

export const listWorkflowMetrics = defineOperation({
  name: 'listWorkflowMetrics',
  summary: "Read a page of a table's metric results, failures first",
  permission: 'view',
  input: byPosition.extend({ result: z.enum(checkResults).optional(), ...paging }),
  output: pageOf(metricCheckSchema),
  async run({ id, position, result, limit, offset }, { caller }) {
    const masking = await visibleTable(id, position, caller.role);
    const wanted = result ? [result] : [...checkResults];
    const checks = await store().$queryRaw<MetricCheck[]>`
      SELECT partition, column_name AS column, metric, source_value AS source, target_value AS target, result, detail
      FROM workflow_metric_results WHERE workflow_id = ${id} AND table_position = ${position} AND result = ANY (${wanted}::text[])
      ORDER BY array_position(${[...checkResults]}::text[], result) DESC, partition, position LIMIT ${limit} OFFSET ${offset}`;
    const [counted] = await store().$queryRaw<{ total: number }[]>`
      SELECT count(*)::int AS total FROM workflow_metric_results
      WHERE workflow_id = ${id} AND table_position = ${position} AND result = ANY (${wanted}::text[])`;
    const hidden = ({ column }: MetricCheck): boolean =>
      column !== null && (masking.hidesMetrics || masking.hidesColumn(column));
    return {
      items: checks.map((check) =>
        hidden(check) ? { ...check, source: MASK, target: MASK, detail: null } : check,
      ),
      total: counted?.total ?? 0,
    };
  },
});

export const listWorkflowRows = defineOperation({
  name: 'listWorkflowRows',
  summary: "Read a page of a table's failed rows, with the cells that differ",
  permission: 'view',
  input: byPosition.extend({ result: z.enum(rowResults).optional(), ...paging }),
  output: pageOf(rowCheckSchema),
  async run({ id, position, result, ...page }, { caller }) {
    const masking = await visibleTable(id, position, caller.role);
    const where = { tableId: masking.table.id, result };
    const { items, total } = await readPage(
      store().workflowRow,
      { where, orderBy: [{ partition: 'asc' }, { position: 'asc' }] },
      page,
    );
    return {
      items: items.map((row) => ({
        partition: row.partition,
        result: row.result as RowResult,
        key: keyOf(row).map((part) => (masking.hidesColumn(part.column) ? { ...part, value: MASK } : part)),
        cells: cellsOf(row).map((cell) =>
          masking.hidesColumn(cell.column) ? { ...cell, source: MASK, target: MASK } : cell,
        ),
      })),
      total,
    };
  },
});
