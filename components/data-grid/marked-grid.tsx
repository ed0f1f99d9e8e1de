'use client';

import { ArrowDown, ArrowUp } from 'lucide-react';
import type { ReactNode } from 'react';
import type { DatasetRows } from '@/lib/core/apps/views';
import { dataTypeLabels, isNumeric } from '@/lib/core/rules/data-types';
import { reasonIn } from '@/lib/core/rules/reasons';
import { useLanguage } from '../rules/use-language';
import { CellGrid, type GridCell, type GridColumn } from './cell-grid';

export interface Sort {
  sort?: string;
  descending?: boolean;
}

interface Props {
  label: string;
  page: DatasetRows;
  className?: string;
  sorting?: Sort & { onSort: (sort: Sort) => void };
  onCell?: (column: string, value: string | null) => void;
}

/** A dataset's rows with the marks that came with them. */
export function MarkedGrid({ label, page, className, sorting, onCell }: Props): ReactNode {
  const language = useLanguage();
  const columns = page.columns.map(({ name, type, masked }): GridColumn => {
    const sort = sorting?.sort !== name ? undefined : sorting.descending ? 'descending' : 'ascending';
    const Arrow = sort === 'descending' ? ArrowDown : ArrowUp;
    const title = (
      <>
        {name} <span className="font-normal text-soft">{dataTypeLabels[type]}</span>
        {sort && <Arrow aria-hidden className="ml-1 inline size-3" />}
      </>
    );
    const next = sort === 'descending' ? {} : { sort: name, descending: sort === 'ascending' };
    const heading =
      sorting && !masked ? (
        <button type="button" className="min-h-6 cursor-pointer" onClick={() => sorting.onSort(next)}>
          {title}
        </button>
      ) : (
        title
      );
    return { heading, masked, sort, numeric: isNumeric(type) };
  });

  const rows = page.items.map(({ values, findings }) =>
    page.columns.map(({ name }): GridCell => {
      const own = findings.filter((finding) => finding.columns.includes(name));
      const all = [...own, ...findings.filter(({ checkType }) => checkType === 'condition_tree')];
      return {
        value: values[name] ?? null,
        mark: own.length > 0 ? 'strong' : all.length > 0 ? 'light' : undefined,
        reasons: all.map((finding) => reasonIn(language, finding)),
      };
    }),
  );

  function atCell(row: number, index: number): void {
    const column = page.columns[index];
    if (column) onCell?.(column.name, column.masked ? null : (rows[row]?.[index]?.value ?? null));
  }
  return <CellGrid {...{ label, columns, rows, language, className }} onCell={atCell} />;
}
