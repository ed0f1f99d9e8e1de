'use client';

import { ListChecks, ListTree, Pencil, Plus } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { removeRule } from '@/app/actions/apps';
import type { Dataset } from '@/lib/core/apps/definition';
import type { DatasetColumn, DatasetCount, RuleView } from '@/lib/core/apps/views';
import { checkLabels, skipReasons } from '@/lib/core/rules/checks';
import { checksOf, columnsOf, treeOf, type TreeNode } from '@/lib/core/rules/rule';
import type { Page } from '@/lib/core/views';
import { countOf } from '@/lib/core/wording';
import { withQuery } from '../apps/links';
import { Button } from '../ui/button';
import { deleteItem } from '../ui/confirm-dialog';
import { Link } from '../ui/link';
import { Menu } from '../ui/menu';
import { Badge, Note } from '../ui/note';
import { EmptyState, Loading } from '../ui/states';
import { Table } from '../ui/table';
import { useRead, useRefresh } from '../ui/use-read';
import { blankCheck } from './check-fields';
import { RuleDialog } from './rule-dialog';

interface Props {
  datasetId: string;
  datasets: Dataset[];
  dataLink: string;
  mayEdit: boolean;
}

/** A tree of one bare check gets a group, or saving it would turn it into a rule on a column. */
function editable(rule: RuleView): TreeNode {
  const node = treeOf(rule);
  return rule.checkType === 'condition_tree' && !node.group ? { group: 'AND', children: [node] } : node;
}

function Result({
  rule,
  count,
  dataLink,
}: {
  rule: RuleView;
  count?: DatasetCount;
  dataLink: string;
}): ReactNode {
  const rows = count?.byRule[rule.id];
  if (rule.skipReason) {
    return (
      <>
        <Badge warning>Skipped</Badge> {skipReasons[rule.skipReason]}
      </>
    );
  }
  if (rows === undefined) return <span className="text-soft">{count ? 'Not checked' : '…'}</span>;
  if (rows === 0) return <span className="text-good">No row fails</span>;
  return (
    <Link className="text-bad underline underline-offset-2" href={withQuery(dataLink, { ruleId: rule.id })}>
      {countOf(rows, 'row fails', 'rows fail')}
    </Link>
  );
}

export function RulesTab({ datasetId, datasets, dataLink, mayEdit }: Props): ReactNode {
  const path = `/api/datasets/${datasetId}`;
  const rules = useRead<Page<RuleView>>(`${path}/rules?limit=5000`);
  const columns = useRead<Page<DatasetColumn>>(`${path}/columns`);
  const count = useRead<DatasetCount>(`${path}/count`);
  const reload = useRefresh(path);
  const [editing, setEditing] = useState<{ start: TreeNode; saved?: RuleView }>();
  const context = { columns: columns.data?.items.filter(({ masked }) => !masked) ?? [], datasets };

  function refresh(): void {
    setEditing(undefined);
    reload();
  }

  return (
    <div className="grid gap-3">
      {mayEdit && (
        <div className="flex gap-2">
          <Button
            look="primary"
            icon={Plus}
            disabled={!columns.data}
            onClick={() => setEditing({ start: blankCheck(context) })}
          >
            Add rule
          </Button>
          <Button
            icon={ListTree}
            disabled={!columns.data}
            onClick={() => setEditing({ start: { group: 'AND', children: [blankCheck(context)] } })}
          >
            Add condition tree
          </Button>
        </div>
      )}
      <Note kind="error">
        {(rules.error ?? columns.error ?? count.error)?.message ?? count.data?.checks.failure}
      </Note>
      {!rules.data && !rules.error && <Loading>Reading the rules…</Loading>}
      {rules.data?.total === 0 && (
        <EmptyState icon={ListChecks} title="No rules yet">
          A rule says what must hold of every row. It marks the rows that fail it, and never blocks a write.
        </EmptyState>
      )}
      {rules.data && rules.data.total > 0 && (
        <Table
          card
          aria-label="Rules"
          className="table-fixed [&_td]:py-1 [&_td]:wrap-anywhere"
          columns={{ Column: 'w-1/5', Check: 'w-44', 'A finding says': '', Now: 'w-1/4' }}
          actions="w-14"
        >
          {rules.data.items.map((rule) => (
            <tr key={rule.id}>
              <td className="font-mono text-xs">
                {[...new Set(checksOf(treeOf(rule)).flatMap(columnsOf))].join(', ')}
              </td>
              <td>{checkLabels[rule.checkType]}</td>
              <td>{rule.errorMessage}</td>
              <td>
                <Result {...{ rule, dataLink }} count={count.data} />
              </td>
              <td>
                {mayEdit && (
                  <Menu
                    label={`Actions for: ${rule.errorMessage}`}
                    items={[
                      {
                        label: 'Edit',
                        icon: Pencil,
                        onSelect: () => setEditing({ start: editable(rule), saved: rule }),
                      },
                      deleteItem({
                        title: 'Delete this rule?',
                        text: `${rule.errorMessage}. Runs and versions keep what it found.`,
                        action: () => removeRule({ id: rule.id }),
                        onResult: reload,
                      }),
                    ]}
                  />
                )}
              </td>
            </tr>
          ))}
        </Table>
      )}
      {editing && (
        <RuleDialog
          {...{ ...editing, datasetId, context }}
          onClose={() => setEditing(undefined)}
          onSaved={refresh}
        />
      )}
    </div>
  );
}
