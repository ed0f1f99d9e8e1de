'use client';

import { type ReactNode, useState } from 'react';
import { capitalize, formatCount } from '@/lib/core/wording';
import {
  checkResults,
  type MetricCheck,
  type PartitionState,
  type SchemaCheck,
  type TableDetail,
} from '@/lib/core/workflow/results';
import { criterionLabels, resultLabels } from '@/lib/core/workflow/verdict';
import { type Choice, SelectField } from '../ui/fields';
import { Plain } from '../ui/plain';
import { CellText } from './cell-text';
import { LocalTable, RemoteTable } from './paged-table';
import { ResultLabel } from './result-label';

export interface PanelProps {
  /** The table's own route. */
  route: string;
  detail: TableDetail;
  every: number | undefined;
}

const RESULT_CHOICES: Choice[] = [
  ['', 'Every result'],
  ...checkResults.map((result): Choice => [result, resultLabels[result]]),
];

const STATE_LABELS: Record<PartitionState, string> = {
  PENDING: 'Waiting',
  RUNNING: 'Running',
  VALIDATED: 'Validated',
  UNCHANGED: 'Unchanged',
  SKIPPED: 'Skipped',
  ERROR: 'Task error',
};

/** Opens on the checks that gave the level its result. */
function useResultFilter(level: TableDetail['schema']): [string, ReactNode] {
  const [result, setResult] = useState<string>(level === 'FAILURE' || level === 'WARNING' ? level : '');
  return [
    result,
    <SelectField
      key="filter"
      bare
      label="Show"
      className="m-3 w-44"
      choices={RESULT_CHOICES}
      value={result}
      onChange={setResult}
    />,
  ];
}

function CheckRow({
  check,
  name,
  children,
}: {
  check: SchemaCheck | MetricCheck;
  name: string;
  children?: ReactNode;
}): ReactNode {
  return (
    <tr>
      <td>
        <ResultLabel result={check.result} />
      </td>
      {children}
      <td className="font-mono">
        {check.column ?? <span className="font-sans text-soft">Whole table</span>}
      </td>
      <td className="whitespace-nowrap">{name}</td>
      {[check.source, check.target].map((value, side) => (
        <td key={side} className="min-w-40 font-mono wrap-anywhere">
          {value === null && 'criterion' in check ? (
            <span className="font-sans text-soft">None</span>
          ) : (
            <CellText value={value} />
          )}
        </td>
      ))}
      <td className="text-soft">
        <Plain>{check.detail}</Plain>
      </td>
    </tr>
  );
}

export function SchemaPanel({ detail }: PanelProps): ReactNode {
  const [result, filter] = useResultFilter(detail.schema);
  return (
    <>
      {filter}
      <LocalTable
        key={result}
        items={detail.schemaChecks.filter((check) => result === '' || check.result === result)}
        headers={['Result', 'Column', 'Check', 'Source', 'Target', 'Remark']}
        empty="There is no such schema result."
      >
        {(check, index) => <CheckRow key={index} check={check} name={criterionLabels[check.criterion]} />}
      </LocalTable>
    </>
  );
}

export function MetricsPanel({ route, detail, every }: PanelProps): ReactNode {
  const [result, filter] = useResultFilter(detail.metrics);
  const isCut = detail.partitions.total > 1;
  return (
    <>
      {filter}
      <RemoteTable<MetricCheck>
        key={result}
        route={`${route}/metrics?result=${result}`}
        every={every}
        headers={[
          'Result',
          ...(isCut ? ['Partition'] : []),
          'Column',
          'Metric',
          'Source',
          'Target',
          'Remark',
        ]}
        empty="There is no such metric result."
      >
        {(check, index) => (
          <CheckRow key={index} check={check} name={capitalize(check.metric.replaceAll('_', ' '))}>
            {isCut && <td className="tabular-nums">{check.partition}</td>}
          </CheckRow>
        )}
      </RemoteTable>
    </>
  );
}

export function PartitionsPanel({ detail }: PanelProps): ReactNode {
  return (
    <LocalTable
      items={detail.partitionResults}
      headers={['Partition', 'Range', 'State', 'Metrics', 'Rows', 'Source / target rows']}
      empty="The table has not been cut into partitions."
    >
      {({ index, range, state, metrics, rows, sourceRows, targetRows, error }) => (
        <tr key={index}>
          <td className="tabular-nums">{index}</td>
          <td className="font-mono wrap-anywhere">{range}</td>
          <td className={error === null ? undefined : 'wrap-anywhere text-warn'}>
            {STATE_LABELS[state]}
            <Plain>{error !== null && `: ${error}`}</Plain>
          </td>
          <td>
            <ResultLabel result={metrics} />
          </td>
          <td>
            <ResultLabel result={rows} />
          </td>
          <td className="whitespace-nowrap tabular-nums">
            {[sourceRows, targetRows].map((count) => (count === null ? '–' : formatCount(count))).join(' / ')}
          </td>
        </tr>
      )}
    </LocalTable>
  );
}
