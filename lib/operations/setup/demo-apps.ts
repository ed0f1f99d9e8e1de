import type { RuleFields } from '../../core/rules/rule';
import type { Both } from '../../core/side';
import { createApp } from '../apps/write';
import { createDataset } from '../datasets/write';
import type { Caller } from '../operation';
import { createAppPage } from '../pages/pages';
import { createAppQuery } from '../queries/app-queries';
import { createRule } from '../rules/write';
import { publishApp } from '../snapshots/take';

const CUSTOMER_RULES: RuleFields[] = [
  { checkType: 'required', column: 'renews' },
  { checkType: 'unique', column: 'code' },
  { checkType: 'greater_than', column: 'amount', parameter: '0' },
  {
    checkType: 'condition_tree',
    message: 'The name starts with a space, or its accents are garbled',
    tree: {
      group: 'AND',
      children: [
        { group: 'NOT', children: [{ checkType: 'starts_with', column: 'name', parameter: ' ' }] },
        { checkType: 'not_contains', column: 'name', parameter: 'Ã' },
      ],
    },
  },
];

const ORDER_RULES: RuleFields[] = [
  { checkType: 'exists_in', column: 'customer_id', reference: { dataset: 'customers', column: 'id' } },
  { checkType: 'less_or_equal', column: 'total', parameter: '1000' },
];

const TRUSTED_ORDERS = `SELECT o.*
FROM orders o
WHERE NOT EXISTS (
  SELECT 1 FROM validation_errors e
  WHERE e.dataset_technical_id = 'orders' AND e.row_id = o._row_id
)`;

/** The source gets rules too, so that the Validator can say where a bad value came from. */
export async function addDemoApps(admin: Caller, connectionIds: Both<string>): Promise<void> {
  async function addDataset(
    appId: string,
    technicalId: string,
    table: string,
    rules: RuleFields[],
  ): Promise<void> {
    const { id: datasetId } = await createDataset(admin, { appId, technicalId, table });
    for (const rule of rules) await createRule(admin, { datasetId, ...rule });
  }

  const { id: appId } = await createApp(admin, { name: 'Shop quality', connectionId: connectionIds.target });
  await addDataset(appId, 'customers', 'customers', CUSTOMER_RULES);
  await addDataset(appId, 'orders', 'big_orders', ORDER_RULES);
  const inputTables = ['orders', 'validation_errors'];
  await createAppQuery(admin, { appId, technicalId: 'trusted_orders', sql: TRUSTED_ORDERS, inputTables });
  await createAppPage(admin, {
    appId,
    title: 'Data quality',
    widgets: [
      { type: 'table', title: 'Customers', source: 'customers' },
      {
        type: 'bar_chart',
        title: 'Findings by reason',
        source: 'validation_errors',
        groupBy: 'validation_error',
      },
      { type: 'bar_chart', title: 'Trusted orders by status', source: 'trusted_orders', groupBy: 'status' },
    ],
  });
  await publishApp(admin, { appId });

  const source = await createApp(admin, {
    name: 'Shop quality at the source',
    connectionId: connectionIds.source,
  });
  await addDataset(source.id, 'customers', 'customers', CUSTOMER_RULES);
}
