'use client';

import { type ReactNode, useState } from 'react';
import type { QueryResult } from '@/lib/core/apps/views';
import { countOf } from '@/lib/core/wording';
import { CellGrid } from './cell-grid';
import { GridFooter } from './grid-footer';

const SIZE = 100;
const NUMBER = /^-?\d+(?:\.\d+)?$/;

interface Props {
  label: string;
  result: QueryResult;
  className?: string;
  children?: ReactNode;
}

/** Rows that belong to no dataset, and so carry no marks. */
export function ResultGrid({ label, result, className, children }: Props): ReactNode {
  const [paged, setPaged] = useState({ result, offset: 0 });
  const offset = paged.result === result ? paged.offset : 0;
  const rows = result.rows.slice(offset, offset + SIZE);
  const columns = result.columns.map((heading, index) => ({
    heading,
    numeric: rows.some((row) => row[index] !== null) && rows.every((row) => NUMBER.test(row[index] ?? '0')),
  }));
  return (
    <>
      <CellGrid
        {...{ label, columns, className }}
        rows={rows.map((row) => row.map((value) => ({ value })))}
      />
      {rows.length === 0 && <p className="py-8 text-center text-soft">No rows.</p>}
      <GridFooter
        offset={offset}
        size={SIZE}
        shown={rows.length}
        more={offset + SIZE < result.rows.length}
        total={result.rows.length}
        onOffset={(to) => setPaged({ result, offset: to })}
      >
        {result.truncated && (
          <span className="mr-3 font-medium text-warn">
            Cut off after {countOf(result.rows.length, 'row')}: there are more.
          </span>
        )}
        {children}
      </GridFooter>
    </>
  );
}
