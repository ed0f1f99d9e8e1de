'use client';

import { useState } from 'react';
import type { Layout } from '@/lib/core/run/summary';
import type { GridRow } from './grid-row';
import { useColumns } from './use-columns';
import type { Widths } from './widths';

/** Columns this near the visible ones are drawn too. */
const MARGIN = 600;

type Placed = ReturnType<typeof useColumns>[number];

export interface Sideways {
  shift: number;
  shiftTo: (shift: number) => void;
  drawn: Placed[];
  /** A row's first red cell, unless one of them is in view. */
  unseenOf: (row: GridRow | undefined) => Placed | undefined;
  reveal: (row: GridRow | undefined) => void;
}

/** How far both halves have slid. Until the user slides them, they show a red cell of `opening`. */
export function useSideways(layout: Layout, widths: Widths, opening: GridRow | undefined): Sideways {
  const { half, overflow } = widths;
  const columns = useColumns(layout.columns.length, widths.columns);
  // A shift means nothing among other columns.
  const [slid, setSlid] = useState<{ shift: number; among: number }>();
  const within = (shift: number): number => Math.max(0, Math.min(overflow, shift));
  const shiftTo = (shift: number): void => setSlid({ shift: within(shift), among: columns.length });

  function unseenAt(shift: number, row: GridRow | undefined, share: number): Placed | undefined {
    if (row?.type !== 'ROW_MISMATCH') return undefined;
    const red = columns.filter(({ index }) => row.diffs.has(layout.columns[index]?.name ?? ''));
    const shows = ({ left, width }: Placed): boolean =>
      Math.min(left + width, shift + half) - Math.max(left, shift) >= width * share - 1;
    return red.some(shows) ? undefined : red[0];
  }
  const shift = within(slid?.among === columns.length ? slid.shift : (unseenAt(0, opening, 1)?.left ?? 0));
  return {
    shift,
    shiftTo,
    drawn: columns.filter(({ left, width }) => left + width > shift - MARGIN && left < shift + half + MARGIN),
    unseenOf: (row) => (row?.fixed ? undefined : unseenAt(shift, row, 0.25)),
    reveal(row) {
      const unseen = unseenAt(shift, row, 1);
      if (unseen) shiftTo(unseen.left);
    },
  };
}
