'use client';

import { ArrowDown, ArrowUp } from 'lucide-react';
import type { ReactNode } from 'react';
import type { DatasetRows } from '@/lib/core/apps/views';
import { at } from '@/lib/core/at';
import { dataTypeLabels, isNumeric } from '@/lib/core/rules/data-types';
import { reasonIn } from '@/lib/core/rules/reasons';
import { useLanguage } from '../rules/use-language';
import { CellGrid, type GridCell, type GridColumn, type GridCommand } from './cell-grid';

export interface Sort {
  sort?: string;
  descending?: boolean;
}

/** How a grid is edited. Rows go by their ids, since a new read may move them. */
export interface GridEditing {
  editor?: { rowId: string; column: string; node: ReactNode };
  onRow: (rowId: string) => void;
  onCommand: (command: GridCommand, rowId: string, column: string) => void;
}

interface Props {
  label: string;
  page: DatasetRows;
  className?: string;
  sorting?: Sort & { onSort: (sort: Sort) => void };
  onCell?: (column: string, value: string | null) => void;
  editing?: GridEditing;
}

/** A dataset's rows with the marks that came with them. */
export function MarkedGrid({ label, page, className, sorting, onCell, editing }: Props): ReactNode {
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

  const editor = editing?.editor;
  const rows = page.items.map(({ rowId, values, findings }) =>
    page.columns.map(({ name }): GridCell => {
      const own = findings.filter((finding) => finding.columns.includes(name));
      const all = [...own, ...findings.filter(({ checkType }) => checkType === 'condition_tree')];
      return {
        value: values[name] ?? null,
        mark: own.length > 0 ? 'strong' : all.length > 0 ? 'light' : undefined,
        reasons: all.map((finding) => reasonIn(language, finding)),
        editor: editor?.rowId === rowId && editor.column === name ? editor.node : undefined,
      };
    }),
  );

  function atCell(row: number, index: number): void {
    const column = page.columns[index];
    if (column) onCell?.(column.name, column.masked ? null : (rows[row]?.[index]?.value ?? null));
    editing?.onRow(at(page.items, row).rowId);
  }
  const onCommand =
    editing &&
    ((command: GridCommand, row: number, index: number) =>
      editing.onCommand(command, at(page.items, row).rowId, at(page.columns, index).name));
  return <CellGrid {...{ label, columns, rows, language, className, onCommand }} onCell={atCell} />;
}
