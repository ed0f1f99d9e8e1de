'use client';

import { Table2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { formatCount } from '@/lib/core/wording';
import type { RowCheck } from '@/lib/core/workflow/results';
import { rowResultLabels } from '@/lib/core/workflow/verdict';
import { runLink } from '../links';
import { buttonClass } from '../ui/button';
import { type Choice, SelectField } from '../ui/fields';
import { Link } from '../ui/link';
import { CellText } from './cell-text';
import type { PanelProps } from './check-panels';
import { RemoteTable } from './paged-table';

/** A line for each cell that differs, beside the row's result and key. */
function RowLines({ row: { result, key, cells } }: { row: RowCheck }): ReactNode {
  const span = Math.max(1, cells.length);
  const head = (
    <>
      <td rowSpan={span} className="font-sans font-medium whitespace-nowrap text-bad">
        {rowResultLabels[result]}
      </td>
      <td rowSpan={span} className="font-mono">
        {key.map(({ column, value }) => (
          <div key={column} className="w-max max-w-56 wrap-anywhere">
            <span className="text-soft">{column}=</span>
            <CellText value={value} />
          </div>
        ))}
      </td>
    </>
  );
  if (cells.length === 0) {
    return (
      <tr>
        {head}
        <td colSpan={3} className="text-soft">
          The whole row
        </td>
      </tr>
    );
  }
  return cells.map(({ column, source, target }, index) => (
    <tr key={column} className="font-mono">
      {index === 0 && head}
      <td>{column}</td>
      <td className="wrap-anywhere">
        <CellText value={source} against={target} />
      </td>
      <td className="wrap-anywhere">
        <CellText value={target} against={source} />
      </td>
    </tr>
  ));
}

export function RowsPanel({ route, detail: { rowCounts, runId, rows }, every }: PanelProps): ReactNode {
  const [result, setResult] = useState('');
  const choices = rowCounts.map((one): Choice => [
    one.result,
    `${rowResultLabels[one.result]} (${formatCount(one.count)})`,
  ]);
  return (
    <>
      {rowCounts.length > 0 && (
        <div className="m-3 flex justify-between">
          <SelectField
            bare
            label="Show"
            className="w-60"
            choices={[['', 'Every failed row'], ...choices]}
            value={result}
            onChange={setResult}
          />
          {runId !== null && (
            <Link href={runLink(runId)} className={buttonClass('primary')}>
              <Table2 aria-hidden className="size-4" />
              Open in the Validator
            </Link>
          )}
        </div>
      )}
      <RemoteTable<RowCheck>
        key={result}
        route={`${route}/rows?result=${result}`}
        every={every}
        headers={['Result', 'Key', 'Column', 'Source', 'Target']}
        empty={rows === 'SUCCESS' ? 'Every row that was validated matches.' : 'There are no row results.'}
      >
        {(row, index) => <RowLines key={index} row={row} />}
      </RemoteTable>
    </>
  );
}
