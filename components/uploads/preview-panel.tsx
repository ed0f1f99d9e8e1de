'use client';

import clsx from 'clsx';
import type { ReactNode } from 'react';
import { fileOptionLabels } from '@/lib/core/files/flags';
import type { FileOption } from '@/lib/core/files/options';
import type { UploadPreview } from '@/lib/core/uploads/views';
import { countOf } from '@/lib/core/wording';
import { CellGrid } from '../data-grid/cell-grid';
import { Button } from '../ui/button';
import { SelectField } from '../ui/fields';
import { Note } from '../ui/note';
import { Plain } from '../ui/plain';
import { choiceLabel, typeLabels } from './option-labels';

interface Props {
  preview: UploadPreview;
  stale: boolean;
  set: (option: FileOption, text: string, column?: string) => void;
}

const sentences = (texts: string[]): ReactNode =>
  texts.length > 0 &&
  texts.map((text) => (
    <p key={text}>
      <Plain>{text}</Plain>
    </p>
  ));

/** What the file leaves open, each with its answers, above the first rows as they would be imported. */
export function PreviewPanel({ preview, stale, set }: Props): ReactNode {
  const { columns, rows, rowCount, questions, warnings, notes } = preview;
  return (
    <div aria-busy={stale} className={clsx('grid grid-cols-1 gap-3', stale && 'opacity-60')}>
      {questions.map(({ problem, option, column, choices }) => (
        <Note key={problem} kind="error">
          <Plain>{problem}</Plain>
          <div className="mt-1.5 flex flex-wrap items-center gap-2 text-ink">
            {choices.length > 0 ? `${fileOptionLabels[option]}:` : `Set "${fileOptionLabels[option]}" above.`}
            {choices.map((choice) => (
              <Button key={choice} onClick={() => set(option, choice, column ?? undefined)}>
                {choiceLabel(option, choice)}
              </Button>
            ))}
          </div>
        </Note>
      ))}
      <Note kind="warning">{sentences(warnings)}</Note>
      {columns.length > 0 && (
        <div className="card overflow-hidden">
          <CellGrid
            label="Preview"
            className="max-h-72"
            columns={columns.map(({ name, type }) => ({
              numeric: ['integer', 'decimal', 'float'].includes(type),
              heading: (
                <>
                  {name}
                  <SelectField
                    bare
                    label={`Type of ${name}`}
                    className={clsx(
                      'mt-1 w-28 font-normal',
                      ['integer', 'decimal', 'float'].includes(type) && 'ml-auto',
                    )}
                    choices={Object.entries(typeLabels)}
                    value={type}
                    onChange={(to) => set('types', to, name)}
                  />
                </>
              ),
            }))}
            rows={rows.map((row) => row.map((value) => ({ value })))}
          />
          <p role="status" className="px-3 py-2 text-xs text-soft">
            {countOf(rowCount ?? 0, 'row')} and {countOf(columns.length, 'column')}.
            {rows.length < (rowCount ?? 0) && ` These are the first ${rows.length}.`}
          </p>
        </div>
      )}
      <Note kind="info">{sentences(notes)}</Note>
    </div>
  );
}
