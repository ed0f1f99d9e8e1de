'use client';

import { Play } from 'lucide-react';
import { useSearchParams } from 'next/navigation';
import type { ReactNode } from 'react';
import { startAll } from '@/app/actions/overview';
import { PAGE_OF_ENTITIES, type StatusPage, syncStates } from '@/lib/core/overview';
import { withQuery } from '../apps/links';
import { Button } from '../ui/button';
import { TextField } from '../ui/fields';
import { Note } from '../ui/note';
import { Pager } from '../ui/pager';
import { Loading } from '../ui/states';
import { useAction } from '../ui/use-action';
import { useRead } from '../ui/use-read';
import { setAddress } from '../validator/use-runs';
import { SyncAnswer } from './sync-answer';
import { useTableSearch } from './use-table-search';

export interface Board extends StatusPage {
  /** Whether a search or a counter narrows the list. */
  narrowed: boolean;
  busy: boolean;
  validate?: (pipelineId: string) => void;
}

interface Props {
  /** The first page of all entities. */
  initial: StatusPage;
  pipelineId?: string;
  mayRun: boolean;
  children: (board: Board) => ReactNode;
}

const every = (page: StatusPage | undefined): number =>
  page && (page.running > 0 || page.pipelines.some(({ coverage }) => coverage.counting)) ? 1000 : 15_000;

/** The verdict on one pipeline or on all, over a page of their entities. The filter, the search and the page live in the address. */
export function StatusBoard({ initial, pipelineId, mayRun, children }: Props): ReactNode {
  const address = useSearchParams();
  const state = syncStates.find((one) => one === address.get('state'));
  const { search, offset, typed, setTyped } = useTableSearch();

  const query = { pipelineId, state, search, offset: offset || undefined, limit: PAGE_OF_ENTITIES };
  const { data, error } = useRead(withQuery('/api/overview/entities', query), { every, keep: true });
  const starting = useAction(startAll);
  const validate = mayRun ? (id?: string) => starting.submit({ pipelineId: id }) : undefined;
  const page = data ?? initial;
  const narrowed = state !== undefined || search !== '';
  return (
    <div className="grid grid-cols-1 gap-3">
      <Note kind="error">
        {starting.message ?? (error && `This page may be out of date. ${error.message}`)}
      </Note>
      {page.pipelines.some(({ pipeline }) => pipeline.entityCount > 0) && (
        <>
          <SyncAnswer
            page={page}
            chosen={state}
            onChoose={(one) => setAddress({ state: one ?? null, offset: null })}
          >
            {validate && (
              <Button look="primary" icon={Play} busy={starting.busy} onClick={() => validate(pipelineId)}>
                Validate all
              </Button>
            )}
          </SyncAnswer>
          <div className="flex items-center gap-3">
            <TextField
              bare
              type="search"
              label="Find an entity"
              placeholder={pipelineId ? 'Find a table' : 'Find a table or a pipeline'}
              className="w-72"
              value={typed}
              onChange={setTyped}
            />
            <p className="flex-1 text-xs text-soft">What needs attention comes first.</p>
            <Pager
              size={PAGE_OF_ENTITIES}
              offset={offset}
              total={page.total}
              labels={['Previous', 'Next']}
              onChange={(to) => setAddress({ offset: to > 0 ? String(to) : null })}
            />
          </div>
        </>
      )}
      {!data && (narrowed || offset > 0) ? (
        !error && <Loading>Reading the entities</Loading>
      ) : narrowed && page.total === 0 ? (
        <p className="py-10 text-center text-soft">
          {search ? 'No entity is found by this search.' : 'No entity is in this state now.'}
        </p>
      ) : (
        children({ ...page, narrowed, validate, busy: starting.busy })
      )}
    </div>
  );
}
