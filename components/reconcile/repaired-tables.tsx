import type { ReactNode } from 'react';
import type { RepairedTable } from '@/lib/core/reconcile/request';
import { formatCount } from '@/lib/core/wording';
import { Plain } from '../ui/plain';
import { Table } from '../ui/table';

const COUNTS = ['insertedCount', 'updatedCount', 'deletedCount', 'skippedCount'] as const;

/** A suite's tables, each with its counts and notices. `headings` are those of the counts. */
export function RepairedTables({
  tables,
  headings,
}: {
  tables: RepairedTable[];
  headings: string[];
}): ReactNode {
  if (tables.length === 0) return null;
  const counted = Object.fromEntries(headings.map((heading) => [heading, 'text-right']));
  return (
    <div tabIndex={0} role="group" aria-label="Tables" className="max-h-72 overflow-y-auto rounded-md border">
      <Table
        className="[&_td]:h-8 [&_td]:py-1.5 [&_td]:align-top"
        columns={{ 'Table, parents first': 'w-full', ...counted }}
      >
        {tables.map((table, place) => (
          <tr key={place}>
            <td className="wrap-anywhere">
              <span className="font-mono text-xs font-medium">{table.targetTable}</span>
              {table.notices.map(({ code, detail }) => (
                <p
                  key={detail}
                  className={code === 'SEQUENCE_ADVANCED' ? 'text-xs text-soft' : 'text-xs text-warn'}
                >
                  <Plain>{detail}</Plain>
                </p>
              ))}
            </td>
            {COUNTS.map((name) => (
              <td
                key={name}
                className={table[name] === 0 ? 'text-right text-soft' : 'text-right tabular-nums'}
              >
                {formatCount(table[name])}
              </td>
            ))}
          </tr>
        ))}
      </Table>
    </div>
  );
}
