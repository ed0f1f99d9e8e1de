'use client';

import { columnSizingFeature, columnVisibilityFeature, tableFeatures, useTable } from '@tanstack/react-table';
import { useMemo } from 'react';
import type { GridRow } from './grid-row';

const features = tableFeatures({ columnSizingFeature, columnVisibilityFeature });
/** Rows are loaded and drawn by window, so the table holds the columns alone. */
const NO_ROWS: GridRow[] = [];

/** Where each shown column lies in a half of the grid. A column with no width is hidden. */
export function useColumns(
  count: number,
  widths: Record<string, number>,
): { index: number; left: number; width: number }[] {
  const columns = useMemo(() => Array.from({ length: count }, (_, index) => ({ id: `${index}` })), [count]);
  const columnVisibility = Object.fromEntries(columns.map(({ id }) => [id, id in widths]));
  return useTable({ features, columns, data: NO_ROWS, state: { columnSizing: widths, columnVisibility } })
    .getVisibleLeafColumns()
    .map((column) => ({ index: Number(column.id), left: column.getStart(), width: column.getSize() }));
}
