'use client';

import clsx from 'clsx';
import { Funnel, RefreshCw, X } from 'lucide-react';
import { useSearchParams } from 'next/navigation';
import { type ReactNode, useState } from 'react';
import { limits } from '@/lib/core/apps/limits';
import { type Language, languages } from '@/lib/core/rules/reasons';
import { withQuery } from '../apps/links';
import { chooseLanguage, useLanguage } from '../rules/use-language';
import { Button } from '../ui/button';
import { type Choice, SelectField, TextField, Tick } from '../ui/fields';
import { Form } from '../ui/form';
import { Note } from '../ui/note';
import { Loading } from '../ui/states';
import { useEditing } from '../uploads/use-editing';
import { FindingsLine } from './findings-line';
import { MarkedGrid } from './marked-grid';
import { GridFooter } from './grid-footer';
import { keptNote, type RowQuery, useDataset } from './use-dataset';

const SIZE = 100;

/** The filters live in the address, so that a view can be shared. */
function useRowQuery(): [RowQuery, (changes: RowQuery) => void] {
  const fields = Object.fromEntries(useSearchParams());
  const { ruleId, search, column, value, sort } = fields;
  const query = {
    ...{ ruleId, search, column, value, sort },
    failingOnly: fields.failingOnly === 'true',
    descending: fields.descending === 'true',
    offset: Number(fields.offset) || undefined,
  };
  const change = (changes: RowQuery): void =>
    history.replaceState(
      null,
      '',
      withQuery(location.pathname, { ...fields, offset: undefined, ...changes }),
    );
  return [query, change];
}

function Chip({ children, onClear }: { children: ReactNode; onClear: () => void }): ReactNode {
  return (
    <button
      type="button"
      onClick={onClear}
      className="flex h-6 max-w-72 cursor-pointer items-center gap-1 rounded-full bg-accent-tint px-2 text-xs text-accent"
    >
      <span className="truncate">{children}</span>
      <X role="img" aria-label="Clear the filter" className="size-3 shrink-0" />
    </button>
  );
}

interface Props {
  datasetId: string;
  /** Shows what that run or version kept. */
  snapshotId?: string;
  /** The upload that holds the rows, for a role that may edit them. */
  uploadId?: string;
}

export function DataTab({ datasetId, snapshotId, uploadId }: Props): ReactNode {
  const [query, change] = useRowQuery();
  const { page, loading, failure, count, countFailure, reload } = useDataset(
    datasetId,
    snapshotId,
    SIZE,
    query,
  );
  const [search, setSearch] = useState(query.search ?? '');
  const [cell, setCell] = useState<{ column: string; value: string }>();
  const editing = useEditing(uploadId, page, reload);
  const language = useLanguage();
  const searched = query.search !== undefined || query.column !== undefined;
  const counted = query.ruleId
    ? count?.byRule[query.ruleId]
    : query.failingOnly
      ? count?.failingRows
      : count?.total;

  return (
    <section aria-label="Data" className="card overflow-hidden">
      {page && (
        <FindingsLine checks={page.checks} {...{ count, countFailure }}>
          {page.checks.failure === null && (
            <Tick
              label="Show only failing rows"
              className="ml-4 shrink-0 text-ink"
              checked={query.failingOnly ?? false}
              onChange={(failingOnly) => change({ failingOnly, ruleId: undefined })}
            />
          )}
        </FindingsLine>
      )}
      <Form
        role="search"
        className="flex items-center gap-2 border-b p-2"
        onSubmit={() => change({ search })}
      >
        <TextField
          bare
          type="search"
          label="Search the rows"
          placeholder="Search, then press Enter"
          className="w-56 shrink-0"
          maxLength={200}
          value={search}
          onChange={(text) => {
            setSearch(text);
            if (text === '') change({ search: '' });
          }}
        />
        <Button
          look="quiet"
          icon={Funnel}
          disabled={!cell}
          title="Select a cell first"
          onClick={() => change({ ...cell })}
        >
          Filter by this cell
        </Button>
        {query.column !== undefined && (
          <Chip onClear={() => change({ column: undefined, value: undefined })}>
            {query.column} = {query.value || 'empty text'}
          </Chip>
        )}
        {query.ruleId && <Chip onClear={() => change({ ruleId: undefined })}>Rows that fail one rule</Chip>}
        <span className="flex-1" />
        {page && page.checks.rules > 0 && (
          <SelectField
            bare
            label="Language of the reasons"
            className="w-28 shrink-0"
            choices={Object.entries(languages) as Choice<Language>[]}
            value={language}
            onChange={chooseLanguage}
          />
        )}
        <Button look="quiet" icon={RefreshCw} aria-label="Read again" busy={loading} onClick={reload} />
      </Form>
      {editing?.toolbar}
      <Note kind="error" className="m-3">
        {failure}
      </Note>
      {!page && !failure && <Loading>Reading the rows…</Loading>}
      {page && (
        <>
          <MarkedGrid
            key={query.offset}
            label="Rows"
            page={page}
            editing={editing?.grid}
            className={clsx(
              editing ? 'max-h-[max(16rem,100vh-25rem)]' : 'max-h-[max(16rem,100vh-22rem)]',
              loading && 'opacity-60',
            )}
            sorting={
              snapshotId
                ? undefined
                : { ...query, onSort: ({ sort, descending }) => change({ sort, descending }) }
            }
            onCell={(column, value) =>
              setCell(value === null || value.length > limits.parameterLength ? undefined : { column, value })
            }
          />
          {page.items.length === 0 && (
            <p className="py-10 text-center text-soft">
              {query.offset
                ? 'The rows end before this page.'
                : searched || query.failingOnly || query.ruleId
                  ? 'No row meets the filters.'
                  : 'There are no rows.'}
            </p>
          )}
          <GridFooter
            offset={query.offset ?? 0}
            size={SIZE}
            shown={page.items.length}
            more={page.more}
            total={page.total ?? (searched ? null : counted)}
            onOffset={(offset) => change({ offset })}
          >
            {keptNote(page) ?? 'Arrows move. A marked cell shows its reason on hover and on focus.'}
          </GridFooter>
        </>
      )}
    </section>
  );
}
