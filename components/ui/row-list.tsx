'use client';

import { Plus, X } from 'lucide-react';
import type { ReactNode } from 'react';
import { Button } from './button';

interface Props<T> {
  /** What one row is called, such as "clause". */
  noun: string;
  rows: T[];
  blank: T;
  empty: string;
  onChange: (rows: T[]) => void;
  children: (row: T, change: (changes: Partial<T>) => void, index: number) => ReactNode;
}

/** An editable list, one line of fields to a row. In a disabled fieldset it shows no buttons. */
export function RowList<T>({ noun, rows, blank, empty, onChange, children }: Props<T>): ReactNode {
  return (
    <div className="grid justify-items-start gap-2">
      {rows.length === 0 && <p className="text-soft">{empty}</p>}
      {rows.map((row, index) => (
        <div key={index} className="flex w-full items-start gap-2">
          {children(row, (changes) => onChange(rows.with(index, { ...row, ...changes })), index)}
          <Button
            look="quiet"
            className="disabled:hidden"
            icon={X}
            aria-label={`Remove ${noun} ${index + 1}`}
            onClick={() => onChange(rows.toSpliced(index, 1))}
          />
        </div>
      ))}
      <Button className="disabled:hidden" icon={Plus} onClick={() => onChange([...rows, blank])}>
        Add {noun}
      </Button>
    </div>
  );
}
