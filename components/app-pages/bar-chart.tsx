'use client';

import type { ReactElement, ReactNode } from 'react';
import {
  Bar,
  BarChart as Chart,
  LabelList,
  type LabelProps,
  ReferenceLine,
  Tooltip,
  XAxis,
  YAxis,
} from 'recharts';
import type { QueryResult } from '@/lib/core/apps/views';
import { formatCount } from '@/lib/core/wording';

const MOST_BARS = 30;
const BAR_HEIGHT = 28;
const DIGIT_WIDTH = 8;
const TICK = { fill: 'var(--color-soft)', fontSize: 12 };

const clipped = (text: string): string => (text.length > 34 ? `${text.slice(0, 33)}…` : text);

function nameOf(group: string | null): string {
  if (group === null) return 'NULL';
  if (group === '') return 'empty text';
  return group.trim() === '' ? 'only spaces' : group;
}

/** On the right of its bar. Beyond the tip of a negative one, it would run into the names. */
function BarLabel({ x, y, width, height, value }: LabelProps): ReactElement {
  return (
    <text
      x={Number(x) + Math.max(0, Number(width)) + 5}
      y={Number(y) + Number(height) / 2}
      dominantBaseline="central"
      className="fill-ink text-xs"
    >
      {clipped(String(value))}
    </text>
  );
}

/** A bar's length is approximate; its label is exact. */
export function BarChart({ label, result }: { label: string; result: QueryResult }): ReactNode {
  const { rows, columns, truncated } = result;
  const bars = rows.slice(0, MOST_BARS).map(([group = null, exact]) => ({
    group: nameOf(group),
    exact: exact ?? 'NULL',
    length: Number(exact) || 0,
  }));
  if (bars.length === 0) return <p className="py-10 text-center text-soft">No rows to chart.</p>;
  return (
    <figure className="p-3">
      <Chart
        responsive
        layout="vertical"
        data={bars}
        title={label}
        width="100%"
        height={bars.length * BAR_HEIGHT + 16}
        margin={{ right: 12 + DIGIT_WIDTH * Math.max(...bars.map(({ exact }) => clipped(exact).length)) }}
      >
        <XAxis hide type="number" domain={([least, most]) => [Math.min(0, least), Math.max(0, most)]} />
        {bars.some(({ length }) => length < 0) && <ReferenceLine x={0} stroke="var(--color-edge)" />}
        <YAxis
          type="category"
          dataKey="group"
          width={240}
          interval={0}
          tick={TICK}
          tickFormatter={clipped}
          tickLine={false}
          stroke="var(--color-edge)"
        />
        <Tooltip
          cursor={{ fill: 'var(--color-sunken)' }}
          isAnimationActive={false}
          content={({ payload }) => {
            const bar = payload[0]?.payload as (typeof bars)[number] | undefined;
            return (
              bar && (
                <p className="max-w-96 rounded-md bg-ink px-2.5 py-1.5 text-xs text-surface">{`${bar.group}: ${bar.exact}`}</p>
              )
            );
          }}
        />
        <Bar
          dataKey="length"
          fill="var(--color-accent-fill)"
          radius={2}
          barSize={16}
          minPointSize={1}
          isAnimationActive={false}
        >
          <LabelList dataKey="exact" content={BarLabel} />
        </Bar>
      </Chart>
      <figcaption className="text-xs text-soft">
        {columns[1]} by {columns[0]}
        {rows.length > MOST_BARS &&
          `: the ${MOST_BARS} largest of ${truncated ? 'over ' : ''}${formatCount(rows.length)}`}
      </figcaption>
    </figure>
  );
}
