'use client';

import { ScrollText } from 'lucide-react';
import { useSearchParams } from 'next/navigation';
import { type ReactNode, useState } from 'react';
import type { AuditChoices, AuditEventView } from '@/lib/core/audit';
import { inWords } from '@/lib/core/plain/fields';
import type { Page } from '@/lib/core/views';
import { capitalize, countOf } from '@/lib/core/wording';
import { Button } from '../ui/button';
import { type Choice, choicesOf, SelectField, TextField } from '../ui/fields';
import { Badge, Note } from '../ui/note';
import { PageHeader } from '../ui/page-header';
import { Pager } from '../ui/pager';
import { EmptyState, Loading } from '../ui/states';
import { Table } from '../ui/table';
import { Time } from '../ui/time';
import { useDraft } from '../ui/use-draft';
import { useRead } from '../ui/use-read';
import { setAddress } from '../validator/use-runs';
import { entryInWords } from './entry-words';

const PAGE = 50;
const NO_FILTERS = { search: '', subjectId: '', actor: '', action: '', from: '', to: '' };
type Filters = typeof NO_FILTERS;

function actionLabel(action: string): string {
  return capitalize(inWords(action));
}

/** Days are the reader's own, like the times in the list. */
function startOfDay(day: string, later = 0): string {
  const date = new Date(`${day}T00:00`);
  date.setDate(date.getDate() + later);
  return Number.isNaN(date.getTime()) ? '' : date.toISOString();
}

export function AuditLog({ choices }: { choices: AuditChoices }): ReactNode {
  const address = useSearchParams();
  const { values, change } = useDraft(
    Object.fromEntries(Object.keys(NO_FILTERS).map((name) => [name, address.get(name) ?? ''])) as Filters,
  );
  const [offset, setOffset] = useState(0);
  const { from, to, ...named } = values;
  const query = new URLSearchParams({ ...named, since: startOfDay(from), before: startOfDay(to, 1) });
  const { data, error, refetch } = useRead<Page<AuditEventView>>(
    `/api/audit?${query}&limit=${PAGE}&offset=${offset}`,
  );

  function filter(changes: Partial<Filters>): void {
    change(changes);
    setOffset(0);
    setAddress(Object.fromEntries(Object.entries(changes).map(([name, value]) => [name, value || null])));
  }
  const bind = (name: keyof Filters): { value: string; onChange: (value: string) => void } => ({
    value: values[name],
    onChange: (value) => filter({ [name]: value }),
  });
  const filtered = Object.values(values).some(Boolean);
  const actions = choices.actions.map((action): Choice => [action, actionLabel(action)]);

  return (
    <>
      <PageHeader
        title="Audit log"
        description="Who signed in, started, reconciled, undid or changed what, and who was refused. No entry can be edited."
      />
      <div role="search" className="mb-3 flex items-end gap-3">
        <TextField
          label="Search"
          type="search"
          maxLength={320}
          placeholder="A name, or words of the entry"
          className="flex-1"
          {...bind('search')}
        />
        <SelectField
          label="Who"
          className="w-52"
          choices={[['', 'Anyone'], ...choicesOf(choices.actors)]}
          {...bind('actor')}
        />
        <SelectField
          label="Action"
          className="w-48"
          choices={[['', 'Any action'], ...actions]}
          {...bind('action')}
        />
        <TextField label="From" type="date" className="w-36" {...bind('from')} />
        <TextField label="To" type="date" className="w-36" {...bind('to')} />
        <Button look="quiet" disabled={!filtered} onClick={() => filter(NO_FILTERS)}>
          Clear
        </Button>
      </div>
      {error ? (
        <Note kind="error">
          {error.message}{' '}
          <button type="button" className="cursor-pointer underline" onClick={() => void refetch()}>
            Try again
          </button>
        </Note>
      ) : !data ? (
        <Loading>Reading the log</Loading>
      ) : data.total === 0 ? (
        <EmptyState icon={ScrollText} title={filtered ? 'No entry matches' : 'Nothing has happened yet'}>
          {filtered
            ? 'Widen the dates, or clear the filters.'
            : 'Every run, fix and change of settings will be listed here.'}
        </EmptyState>
      ) : (
        <section aria-label="Entries" className="card">
          <div className="flex h-11 items-center justify-between border-b px-3">
            <span role="status" className="text-soft">
              {countOf(data.total, 'entry', 'entries')}
              {values.subjectId && ' about one thing'}
            </span>
            <Pager size={PAGE} offset={offset} total={data.total} onChange={setOffset} />
          </div>
          <Table
            className="[&_td]:h-8 [&_td]:py-1"
            columns={{ When: '', Who: '', Action: '', What: 'w-full', Subject: '' }}
          >
            {data.items.map(({ id, at, actor, action, subjectId, ...entry }) => (
              <tr key={id}>
                <td className="text-soft">
                  <Time value={at} />
                </td>
                <td title={actor}>
                  <span className="block max-w-52 truncate">{actor}</span>
                </td>
                <td>
                  <Badge warning={action.startsWith('refuse')}>{actionLabel(action)}</Badge>
                </td>
                <td className="wrap-anywhere">{entryInWords(entry)}</td>
                <td>
                  {subjectId && (
                    <button
                      type="button"
                      className="link text-xs whitespace-nowrap"
                      onClick={() => filter({ ...NO_FILTERS, subjectId })}
                    >
                      Its history
                    </button>
                  )}
                </td>
              </tr>
            ))}
          </Table>
        </section>
      )}
    </>
  );
}
