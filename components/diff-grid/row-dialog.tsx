'use client';

import clsx from 'clsx';
import { BadgeCheck } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Layout, RunSummary } from '@/lib/core/run/summary';
import { type Side, sides } from '@/lib/core/side';
import { isNull } from '@/lib/core/values/value';
import { capitalize, formatCount } from '@/lib/core/wording';
import { AcceptedNote, AcceptInRun } from '../acceptances/accept-in-run';
import { choicesOfRow } from '../acceptances/run-choices';
import { DifferenceRules } from '../rules/difference-rules';
import { Button } from '../ui/button';
import { Dialog } from '../ui/dialog';
import { Note } from '../ui/note';
import { absenceOf, cellOf, type GridRow, isAcceptedCell, nameOf, typeLabels } from './grid-row';
import { ValueText } from './value-text';

/** Both sides' full values of one difference, those that differ first. */
export function RowDialog({
  run,
  layout,
  row,
  onClose,
}: {
  run: RunSummary;
  layout: Layout;
  row: GridRow;
  onClose: () => void;
}): ReactNode {
  const columns = layout.columns
    .map(({ name }, index) => ({ name, index }))
    .sort((a, b) => Number(row.diffs.has(b.name)) - Number(row.diffs.has(a.name)));
  return (
    <Dialog
      size="large"
      title={`${typeLabels[row.type]}: ${nameOf(row)}`}
      description={row.detail ?? 'The values as the run read them.'}
      onClose={onClose}
    >
      {[...new Set(row.accepted.map(({ by }) => by))].map((id) => (
        <AcceptedNote key={id} id={id} pipelineId={run.pipelineId} />
      ))}
      {row.state === 'ACCEPTED' ? null : row.fixed ? (
        <Note kind="success">
          {row.state === 'GONE'
            ? 'A reconcile found it gone, and wrote nothing.'
            : 'A reconcile has fixed it.'}
        </Note>
      ) : (
        <Note kind="warning">
          {row.skipReason ? `The last reconcile skipped it. ${row.skipReason}` : row.unfixable}
        </Note>
      )}
      {row.type !== 'SCHEMA_MISMATCH' && (
        <table
          tabIndex={0}
          aria-label="Values"
          className="data-table table-fixed outline-none [&_td]:py-1.5 [&_td]:align-top"
        >
          <thead>
            <tr>
              <th className="w-40">Column</th>
              {sides.map((side) => (
                <th key={side} className="truncate">
                  {capitalize(side)} · {run[`${side}Name`]}
                </th>
              ))}
            </tr>
          </thead>
          <tbody className="font-mono text-xs leading-5">
            {columns.map(({ name, index }) => (
              <tr key={name} className="[&>td]:h-8">
                <td className="font-medium wrap-anywhere">
                  {name}{' '}
                  {isAcceptedCell(row, name) ? (
                    <span className="font-sans font-normal text-accent">accepted</span>
                  ) : (
                    row.diffs.has(name) && <span className="font-sans font-normal text-bad">differs</span>
                  )}
                </td>
                {sides.map((side) => (
                  <FullValue key={side} {...{ row, side, name, index }} />
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      )}
      {row.type !== 'SCHEMA_MISMATCH' && <DifferenceRules jobId={run.jobId} differenceId={row.id} />}
      <AcceptInRun choicesIn={(table) => (row.fixed ? [] : choicesOfRow(row, table))} onDone={onClose}>
        {(open) => (
          <Button icon={BadgeCheck} className="self-end" onClick={open}>
            Accept
          </Button>
        )}
      </AcceptInRun>
    </Dialog>
  );
}

/** A long value scrolls within its cell, and starts near its first difference. */
function showDifference(box: HTMLElement | null): void {
  const changed = box?.querySelector<HTMLElement>('[data-changed]');
  if (box && changed) box.scrollTop = changed.offsetTop - 40;
}

function FullValue({
  row,
  side,
  name,
  index,
}: {
  row: GridRow;
  side: Side;
  name: string;
  index: number;
}): ReactNode {
  const { value, against } = cellOf(row, side, name, index);
  if (!value) return <td className="font-sans text-soft">{absenceOf(row, side)}</td>;
  const expected = side === 'source' ? row.diffs.get(name)?.expectedValue : undefined;
  const clipped = isNull(value) ? undefined : value.clipped;
  return (
    <td
      className={clsx('break-all whitespace-pre-wrap', against && row.state !== 'ACCEPTED' && 'bg-bad-tint')}
    >
      <div
        ref={showDifference}
        tabIndex={!isNull(value) && value.value.length > 200 ? 0 : undefined}
        className="relative max-h-40 overflow-y-auto"
      >
        <ValueText value={value} against={expected ? undefined : against} />
      </div>
      {value.type === 'Bytes' && <span className="block font-sans text-soft">Base64</span>}
      {clipped && (
        <span className="block font-sans text-soft">Part of {formatCount(clipped.length)} characters</span>
      )}
      {expected && (
        <span className="block">
          <span className="font-sans text-soft">The field function makes it </span>
          <ValueText value={expected} against={against} />
        </span>
      )}
    </td>
  );
}
