import clsx from 'clsx';
import type { ReactNode } from 'react';
import { plainText } from '@/lib/core/plain/message';
import type { Tone } from '@/lib/core/run/verdict';
import type { Board, TableRow, TableState } from '@/lib/core/signoff/board';
import { countOf, formatCount } from '@/lib/core/wording';
import { runLink } from '../links';
import { ToneIcon } from '../run-summary/tone-icon';
import { Link } from '../ui/link';
import { Table } from '../ui/table';

export const STATES: Record<TableState, { label: string; tone: Tone }> = {
  blocking: { label: 'Blocking', tone: 'differ' },
  unproven: { label: 'Not proven', tone: 'failed' },
  open: { label: 'To go', tone: 'active' },
  passed: { label: 'Passed', tone: 'match' },
};

export const NO_TABLE = 'Views, routines and the rest';

const TINTS: Partial<Record<Tone, string>> = { differ: 'bg-bad-tint', failed: 'bg-warn-tint' };
const CELL = 'flex h-8 w-full items-center gap-2 px-3 text-left -outline-offset-2';

interface Props {
  board: Board;
  onOpen: (table: string | null) => void;
}

function Words({ tone, text }: { tone?: Tone; text: string }): ReactNode {
  return (
    <>
      {tone ? <ToneIcon tone={tone} /> : <span className="size-4 shrink-0" />}
      <span title={text} className={clsx('truncate', !tone && 'text-soft')}>
        {text}
      </span>
    </>
  );
}

function RowsCell({ table, rows }: TableRow): ReactNode {
  const tone = rows?.tone === 'active' && !rows.running ? undefined : rows?.tone;
  const words = (
    <Words tone={tone} text={rows ? plainText(rows.text) : table === null ? '–' : 'Not compared'} />
  );
  return (
    <td className={clsx('p-0!', tone && TINTS[tone])}>
      {rows?.jobId ? (
        <Link href={runLink(rows.jobId)} className={clsx(CELL, 'hover:underline')}>
          {words}
        </Link>
      ) : (
        <span className={CELL}>{words}</span>
      )}
    </td>
  );
}

function StructureCell({ table, structure, onOpen }: TableRow & Pick<Props, 'onOpen'>): ReactNode {
  const { open, notes, accepted, unchecked } = structure;
  const parts = [
    open > 0 && countOf(open, 'finding'),
    unchecked > 0 && `${formatCount(unchecked)} not checked`,
    accepted > 0 && `${formatCount(accepted)} accepted`,
    notes > 0 && countOf(notes, 'note'),
  ].filter(Boolean);
  const tone = open > 0 ? 'differ' : unchecked > 0 ? 'failed' : 'match';
  const words = <Words tone={tone} text={parts.join(', ') || 'No findings'} />;
  return (
    <td className={clsx('p-0!', TINTS[tone])}>
      {parts.length > 0 ? (
        <button
          type="button"
          onClick={() => onOpen(table)}
          className={clsx(CELL, 'cursor-pointer hover:underline')}
        >
          {words}
        </button>
      ) : (
        <span className={CELL}>{words}</span>
      )}
    </td>
  );
}

/** Each cell leads to its rows or to its findings. */
export function TableMatrix({ board: { items, changes }, onOpen }: Props): ReactNode {
  const showsBefore = (changes?.changed ?? 0) > 0;
  return (
    <div className="card overflow-hidden">
      <Table
        aria-label="Tables by rows and structure"
        className="table-fixed text-xs [&_td]:h-8"
        columns={{ Table: 'w-1/4', Rows: '', Structure: 'w-1/4', ...(showsBefore && { Before: 'w-1/5' }) }}
      >
        {items.map((item) => {
          const { table, targetTable, rows, was } = item;
          const partner = targetTable !== null && targetTable !== table ? ` → ${targetTable}` : '';
          return (
            <tr key={rows?.jobId ?? JSON.stringify([table, targetTable])}>
              <td
                title={`${table ?? NO_TABLE}${partner}`}
                className={clsx('truncate', table !== null && 'font-mono')}
              >
                <span className="font-medium">{table ?? NO_TABLE}</span>
                <span className="text-soft">{partner}</span>
              </td>
              <RowsCell {...item} />
              <StructureCell {...item} onOpen={onOpen} />
              {showsBefore && (
                <td title={was ?? undefined} className="truncate text-soft">
                  {was}
                </td>
              )}
            </tr>
          );
        })}
      </Table>
    </div>
  );
}
