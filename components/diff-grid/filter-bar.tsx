'use client';

import { Search, X } from 'lucide-react';
import { type ReactNode, useRef, useState } from 'react';
import { causeLabels } from '@/lib/core/causes/cause';
import { recurrenceLabels } from '@/lib/core/history/recurrence';
import { MAX_SEARCH_LENGTH } from '@/lib/core/run/difference-filter';
import { capitalize, formatCount } from '@/lib/core/wording';
import { keysOf } from '../causes/key-chart';
import type { Findings } from '../causes/use-findings';
import { type Choice, SelectField, TextField } from '../ui/fields';
import { useOnChange, useSettled } from '../ui/use-change';
import { type FilterChange, type GridFilter, NO_FILTER } from './grid-filter';

const TYPING_PAUSE_MS = 300;

interface Props {
  filter: GridFilter;
  findings: Findings;
  keyColumns: string[];
  /** What is said of a cause with no open row. */
  closed: string;
  onFilter: (change: FilterChange, how?: 'replaceState') => void;
}

/** The search, the choice of a cause, and the filters set elsewhere, each of which a click clears. */
export function FilterBar({ filter, findings, keyColumns, closed, onFilter }: Props): ReactNode {
  const causes = findings.causes.data?.items ?? [];
  const cause = causes.find(({ id }) => id === filter.group);
  const span = findings.breakdown.data?.spans.find(({ id }) => id === filter.group);
  const labels = {
    group: filter.group && !cause && (span ? capitalize(keysOf(span)) : 'One group'),
    column: filter.column && `Differs in ${filter.column}`,
    recurrence: filter.recurrence && recurrenceLabels[filter.recurrence].label,
  };
  const choices = causes.map(({ id, cause, columns, count }): Choice => [
    id,
    `${[causeLabels[cause], ...columns].join(' · ')} (${count === 0 ? closed : formatCount(count)})`,
  ]);
  return (
    <>
      {keyColumns.length > 0 && <KeySearch {...{ filter, keyColumns, onFilter }} />}
      {causes.length > 0 && (
        <SelectField
          bare
          label="Filter by cause"
          className="max-w-52 flex-1 basis-32"
          choices={[['', 'All causes'], ...choices]}
          value={cause?.id ?? ''}
          onChange={(group) => onFilter({ ...NO_FILTER, key: filter.key, group: group || null })}
        />
      )}
      {Object.entries(labels).map(
        ([name, label]) =>
          label && (
            <button
              key={name}
              type="button"
              onClick={() => onFilter({ [name]: null })}
              className="flex h-6 max-w-44 cursor-pointer items-center gap-1 rounded-full bg-accent-tint px-2 text-xs text-accent"
            >
              <span className="truncate">{label}</span>{' '}
              <X role="img" aria-label="Clear the filter" className="size-3 shrink-0" />
            </button>
          ),
      )}
    </>
  );
}

function KeySearch({
  filter: { key = '' },
  keyColumns,
  onFilter,
}: Omit<Props, 'findings' | 'closed'>): ReactNode {
  const [text, setText] = useState(key);
  const sent = useRef(key);
  function search(): void {
    // Text that Back or Forward put there is no search, and the address may have moved on since.
    if (text.trim() === sent.current) return;
    sent.current = text.trim();
    // Back leaves a search in one step, however often it was refined.
    onFilter({ key: sent.current || null }, key && sent.current ? 'replaceState' : undefined);
  }
  useOnChange(useSettled(text, TYPING_PAUSE_MS), search);
  // The echo of its own search must not undo what has been typed since.
  useOnChange(key, () => key !== sent.current && setText((sent.current = key)));
  return (
    <div className="relative max-w-56 flex-1 basis-36 [&_input]:pl-8">
      <TextField
        bare
        type="search"
        label="Search by key"
        placeholder={`Search ${keyColumns.join(', ')}`}
        maxLength={MAX_SEARCH_LENGTH}
        value={text}
        onChange={setText}
        onKeyDown={(event) => event.key === 'Enter' && search()}
      />
      <Search aria-hidden className="pointer-events-none absolute top-2 left-2.5 size-4 text-soft" />
    </div>
  );
}
