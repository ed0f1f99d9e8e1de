import type { ReactNode } from 'react';
import type { Layout, RunSummary } from '@/lib/core/run/summary';
import { type Side, sides } from '@/lib/core/side';
import { capitalize } from '@/lib/core/wording';
import { Half, TICK_CELL, TYPE_CELL } from './row-parts';
import { isNumberType, TICK_WIDTH, type Widths } from './widths';

export const HEADER_HEIGHT = 72;

interface Props {
  run: RunSummary;
  layout: Layout;
  /** The checkbox that selects every row, for a role that may reconcile. */
  tick?: ReactNode;
  widths: Widths;
  columnsOf: (side: Side) => ReactNode;
}

export function GridHeader({ run, layout, tick, widths, columnsOf }: Props): ReactNode {
  const frozen = (tick ? TICK_WIDTH : 0) + widths.type + widths.keyTotal;
  return (
    <div role="rowgroup" className="sticky top-0 z-10 bg-sunken" style={{ height: HEADER_HEIGHT }}>
      <div role="row" aria-rowindex={1} className="flex h-7 border-b text-xs" style={{ paddingLeft: frozen }}>
        {sides.map((side) => (
          <div key={side} role="columnheader" className="min-w-0 flex-1 basis-0 border-l border-edge">
            <div className="truncate px-2.5 leading-7 text-soft">
              <span className="font-semibold text-ink">{capitalize(side)}</span> · {run[`${side}Name`]} ·{' '}
              <span className="font-mono">{run[`${side}Table`]}</span>
            </div>
          </div>
        ))}
      </div>
      <div role="row" aria-rowindex={2} className="flex h-11 border-b border-edge">
        {tick && (
          <div role="columnheader" className={TICK_CELL}>
            {tick}
            <span className="sr-only">Selected</span>
          </div>
        )}
        <div
          role="columnheader"
          className={`${TYPE_CELL} text-xs font-medium`}
          style={{ width: widths.type }}
        >
          Difference
        </div>
        <div role="columnheader" className="flex shrink-0 items-center" style={{ width: widths.keyTotal }}>
          {layout.key.length === 0 && <span className="px-2.5 text-xs text-soft">No key</span>}
          {layout.key.map(({ name, source }, index) => (
            <div
              key={name}
              style={{ width: widths.key[index] }}
              className={`grow px-2.5 font-mono ${isNumberType(source?.type) ? 'text-right' : ''}`}
              title={`${name} ${source?.type}`}
            >
              <div className="truncate text-xs font-medium">{name}</div>
              <div className="truncate text-[0.6875rem] text-soft">key</div>
            </div>
          ))}
        </div>
        {sides.map((side) => (
          <Half key={side}>{columnsOf(side)}</Half>
        ))}
      </div>
    </div>
  );
}
