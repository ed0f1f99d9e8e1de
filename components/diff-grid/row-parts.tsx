/** The pieces of a grid row that are not value cells. */
import clsx from 'clsx';
import { Check, ChevronLeft, ChevronRight, CircleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { type Recurrence, recurrenceLabels } from '@/lib/core/history/recurrence';
import type { Layout } from '@/lib/core/run/summary';
import type { Side } from '@/lib/core/side';
import { isNull, NULL, type Value } from '@/lib/core/values/value';
import { Tick } from '../ui/fields';
import { absenceOf, type GridRow, nameOf, typeLabels } from './grid-row';
import { isSelectable } from './selection';
import { isNumeric, ValueText } from './value-text';
import { CHARACTER_WIDTH, KEY_PADDING, type Widths } from './widths';

export const TICK_CELL = 'flex w-9 shrink-0 items-center justify-center';
export const TYPE_CELL = 'flex shrink-0 items-center gap-1 px-2.5';

/** Keys tend to differ at their end, so a long one gives up its middle. */
function shortened(value: Value, width: number): Value {
  const room = Math.max(3, Math.floor((width - KEY_PADDING) / CHARACTER_WIDTH));
  const characters = isNull(value) ? [] : [...value.value];
  if (isNull(value) || characters.length <= room) return value;
  const head = Math.floor((room - 1) * 0.4);
  return {
    ...value,
    value: `${characters.slice(0, head).join('')}…${characters.slice(head + 1 - room).join('')}`,
  };
}

const MARKS: Record<Recurrence, [word: string, look: string]> = {
  NEW: ['New', 'bg-accent-tint text-accent'],
  PERSISTING: ['Persisting', 'text-soft'],
  BACK: ['Back', 'bg-warn-tint text-warn'],
  UNKNOWN: ['First look', 'text-soft'],
};

function Mark({ recurrence }: { recurrence: Recurrence }): ReactNode {
  const [word, look] = MARKS[recurrence];
  const { label, meaning } = recurrenceLabels[recurrence];
  return (
    <span
      title={`${label}. ${meaning}.`}
      className={clsx('ml-auto rounded px-1.5 text-[0.6875rem] leading-5', look)}
    >
      {word}
    </span>
  );
}

function FixedMark({ state }: Pick<GridRow, 'state'>): ReactNode {
  if (state === 'ACCEPTED')
    return (
      <span className="ml-auto rounded bg-accent-tint px-1.5 text-[0.6875rem] leading-5 text-accent">
        Accepted
      </span>
    );
  return (
    <span className="ml-auto flex items-center gap-0.5 rounded bg-good-tint px-1.5 text-[0.6875rem] leading-5 text-good">
      <Check aria-hidden className="size-3" />
      {state === 'GONE' ? 'Gone' : 'Fixed'}
    </span>
  );
}

interface FrozenProps {
  row: GridRow;
  layout: Layout;
  widths: Widths;
  /** Whether there were earlier runs to mark it against. A fixed row is always marked. */
  marked: boolean;
  tick?: { checked: boolean; onChange: () => void };
}

export function FrozenCells({ row, layout, widths, marked, tick }: FrozenProps): ReactNode {
  const reason = row.fixed ? undefined : (row.skipReason ?? row.unfixable);
  return (
    <>
      {tick && (
        <div
          role="gridcell"
          className={TICK_CELL}
          title={row.unfixable}
          onDoubleClick={(event) => event.stopPropagation()}
        >
          <Tick bare tabIndex={-1} label={`Select ${nameOf(row)}`} disabled={!isSelectable(row)} {...tick} />
        </div>
      )}
      <div
        role="gridcell"
        className={clsx(TYPE_CELL, 'text-xs whitespace-nowrap')}
        style={{ width: widths.type }}
        title={reason ?? undefined}
      >
        {typeLabels[row.type]}
        {reason && (
          <CircleAlert
            role="img"
            aria-label={reason}
            className={clsx('size-3.5 shrink-0', row.skipReason ? 'text-warn' : 'text-soft')}
          />
        )}
        {row.fixed ? (
          <FixedMark state={row.state} />
        ) : (
          marked && row.recurrence && <Mark recurrence={row.recurrence} />
        )}
      </div>
      <div
        role="rowheader"
        className="flex shrink-0 items-center font-mono text-xs font-medium"
        style={{ width: widths.keyTotal }}
        title={nameOf(row)}
      >
        {row.type === 'SCHEMA_MISMATCH' || layout.key.length === 0 ? (
          <span className="truncate px-2.5">{[...row.diffs.keys()].join() || '–'}</span>
        ) : (
          layout.key.map(({ name }, index) => (
            <span
              key={name}
              style={{ width: widths.key[index] }}
              className={clsx(
                'grow overflow-hidden px-2.5 leading-6 text-ellipsis whitespace-pre',
                isNumeric(row.key.get(name)) && 'text-right',
              )}
            >
              <ValueText
                value={shortened(row.key.get(name) ?? NULL, widths.key[index] ?? 0)}
                room={Infinity}
              />
            </span>
          ))
        )}
      </div>
    </>
  );
}

/** One side's half of a row. Its cells slide sideways by `--shift`, which both halves share. */
export function Half({ children }: { children: ReactNode }): ReactNode {
  return (
    <div className="min-w-0 flex-1 basis-0 overflow-clip border-l border-edge">
      <div className="flex h-full translate-x-(--shift)">{children}</div>
    </div>
  );
}

/** Points to a row's red cell when none is in view. By keyboard, moving to the row brings that cell in. */
export function Unseen({
  name,
  before,
  onClick,
}: {
  name: string;
  before: boolean;
  onClick: () => void;
}): ReactNode {
  const Arrow = before ? ChevronLeft : ChevronRight;
  return (
    <span
      aria-hidden
      title={`Differs in ${name}`}
      onClick={onClick}
      className="absolute inset-y-0 right-0 flex w-4 cursor-pointer items-center bg-bad-strong text-ink"
    >
      <Arrow className="size-4" />
    </span>
  );
}

/** The half of a side that has no such row, or of a schema difference. */
export function Gap({ row, side }: { row: GridRow; side: Side }): ReactNode {
  const [diff] = row.type === 'SCHEMA_MISMATCH' ? row.diffs.values() : [];
  const type = diff?.[`${side}Value`];
  const present = type && !isNull(type);
  return (
    <div
      role="gridcell"
      title={row.detail ?? undefined}
      className={clsx(
        'flex min-w-0 flex-1 basis-0 items-center border-l border-edge text-xs',
        !present && 'hatched justify-center',
      )}
    >
      {present ? (
        <span className="truncate px-2.5 text-soft">
          A column of type <span className="font-mono text-ink">{type.value}</span>
        </span>
      ) : (
        <span className="rounded bg-surface px-2 text-soft">
          {diff ? `No such column in ${side}` : absenceOf(row, side)}
        </span>
      )}
    </div>
  );
}
