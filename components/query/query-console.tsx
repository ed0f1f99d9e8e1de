'use client';

import { sql as sqlLanguage } from '@codemirror/lang-sql';
import { FilePlus, Play, Save } from 'lucide-react';
import { type ReactNode, useMemo, useState } from 'react';
import { removeAppQuery, removeQuery, saveAppQuery, saveQuery } from '@/app/actions/apps';
import { nodeNames } from '@/lib/core/apps/definition';
import { limits } from '@/lib/core/apps/limits';
import type { Action, Page } from '@/lib/core/views';
import { countOf } from '@/lib/core/wording';
import { withQuery } from '../apps/links';
import { renameItem } from '../apps/name-dialog';
import { Button } from '../ui/button';
import { CodeEditor } from '../ui/code-editor';
import { deleteItem } from '../ui/confirm-dialog';
import { type Choice, SelectField } from '../ui/fields';
import { mayLeave, useLeaveGuard } from '../ui/use-leave-guard';
import { Menu, type MenuItem } from '../ui/menu';
import { useRead } from '../ui/use-read';
import type { Seen } from '../ui/use-save';
import { QueryOutcome } from './query-outcome';
import { SaveDialog } from './save-dialog';
import { addressOf, type SavedEntry, type Target } from './target';
import { useSqlRun } from './use-sql-run';

const choices = (counts: number[], noun: string): Choice[] =>
  counts.map((count) => [String(count), countOf(count, noun)]);
const ROW_CAPS = choices([100, 1000, limits.queryRows.usual, limits.queryRows.most], 'row');
const TIMEOUTS = choices([5, limits.querySeconds.usual, 120, limits.querySeconds.most], 'second');

interface ListProps<T> {
  title: string;
  empty: string;
  items: T[] | undefined;
  current?: T;
  onPick: (item: T) => void;
}

function SideList<T extends { name: string }>({
  title,
  empty,
  items = [],
  current,
  onPick,
}: ListProps<T>): ReactNode {
  return (
    <section aria-label={title} className="card">
      <h2 className="border-b px-3 py-2 font-semibold">{title}</h2>
      {items.length === 0 && <p className="px-3 py-2 wrap-anywhere text-soft">{empty}</p>}
      <ul className="max-h-[32vh] overflow-y-auto p-1 empty:hidden">
        {items.map((item, index) => (
          <li key={index}>
            <button
              type="button"
              aria-current={item === current}
              className="h-7 w-full cursor-pointer truncate rounded px-2 text-left font-mono text-xs -outline-offset-2! hover:bg-sunken aria-[current=true]:bg-accent-tint"
              onClick={() => onPick(item)}
            >
              {item.name}
            </button>
          </li>
        ))}
      </ul>
    </section>
  );
}

export interface ConsoleProps {
  target: Target;
  saved: SavedEntry[];
  queryId?: string;
  sql?: string;
}

export function QueryConsole({ target, saved, ...start }: ConsoleProps): ReactNode {
  const { app, connectionId } = target;
  const [queryId, setQueryId] = useState(start.queryId);
  const current = saved.find(({ id }) => id === queryId);
  const [sql, setSql] = useState(start.sql ?? current?.sql ?? '');
  // That of the text in the editor, whatever the list has become since.
  const [version, setVersion] = useState(current?.version);
  const [maxRows, setMaxRows] = useState('1000');
  const [seconds, setSeconds] = useState(String(limits.querySeconds.usual));
  const [saving, setSaving] = useState(false);
  const run = useSqlRun(app ? `/api/apps/${app.id}/query` : `/api/connections/${connectionId}/query`);
  const listed = useRead<Page<{ name: string; sql: string }>>(
    app ? null : `/api/connections/${connectionId}/tables`,
  );
  const tables = useMemo(
    () => (app ? nodeNames(app).map((name) => ({ name, sql: name })) : listed.data?.items),
    [app, listed.data],
  );
  const language = useMemo(
    () =>
      sqlLanguage({
        upperCaseKeywords: true,
        schema: Object.fromEntries((tables ?? []).map(({ name }) => [name, []])),
      }),
    [tables],
  );

  const saveOpen: Action<object, { id: string } & Seen> = app ? saveAppQuery : saveQuery;
  const nameField = app ? 'technicalId' : 'name';
  const blank = sql.trim() === '';
  // The text that leaving would not lose.
  const [kept, setKept] = useState(sql);
  useLeaveGuard(!blank && sql !== kept);
  const submit = (): void =>
    blank ? undefined : run.mutate({ sql, maxRows: Number(maxRows), timeoutSeconds: Number(seconds) });
  function show(query: ({ id: string } & Seen) | undefined, text: string, keeps = text): void {
    setSaving(false);
    if (text !== sql) run.reset();
    setQueryId(query?.id);
    setVersion(query?.version);
    setSql(text);
    setKept(keeps);
    history.replaceState(null, '', withQuery('/query', { ...addressOf(target), queryId: query?.id }));
  }
  const itemsOf = ({ id, name }: SavedEntry): MenuItem[] => [
    renameItem({
      title: 'Rename query',
      description: app
        ? 'Its widgets follow. SQL that reads it by name does not.'
        : 'Its saved text stays as it is.',
      field: nameField,
      initial: name,
      saved: { version },
      save: (to, seen) => saveOpen({ ...addressOf(target), id, [nameField]: to, ...seen }),
      onSaved: (query) => show(query, sql, kept),
    }),
    deleteItem({
      title: `Delete the query "${name}"?`,
      text: `${app ? 'Its widgets go with it. ' : ''}Its text stays in the editor.`,
      action: () => (app ? removeAppQuery : removeQuery)({ ...addressOf(target), id }),
      onResult: () => show(undefined, sql, kept),
    }),
  ];

  return (
    <div className="grid grid-cols-[14rem_minmax(0,1fr)] items-start gap-4">
      <div className="grid grid-cols-1 gap-3">
        <SideList
          title="Saved queries"
          empty="None yet."
          items={saved}
          current={current}
          onPick={(query) => mayLeave() && show(query, query.sql)}
        />
        <SideList
          title={app ? 'Nodes' : 'Tables'}
          empty={listed.error?.message ?? (tables ? 'None.' : 'Reading…')}
          items={tables}
          onPick={(table) => setSql(blank ? `SELECT * FROM ${table.sql}` : `${sql.trimEnd()} ${table.sql}`)}
        />
      </div>
      <div className="grid grid-cols-1 gap-3">
        <CodeEditor
          label="SQL"
          language={language}
          value={sql}
          onChange={setSql}
          onSubmit={submit}
          placeholder="SELECT …   Ctrl+Enter runs it"
          className="h-52"
        />
        <div className="flex items-center gap-2">
          <Button look="primary" icon={Play} busy={run.isPending} disabled={blank} onClick={submit}>
            Run
          </Button>
          <SelectField
            bare
            label="Row cap"
            className="w-32"
            choices={ROW_CAPS}
            value={maxRows}
            onChange={setMaxRows}
          />
          <SelectField
            bare
            label="Timeout"
            className="w-32"
            choices={TIMEOUTS}
            value={seconds}
            onChange={setSeconds}
          />
          <span className="min-w-0 flex-1 truncate text-right text-soft">
            {current && `${current.name}${current.sql === sql ? '' : ', changed'}`}
          </span>
          <Button icon={Save} disabled={blank} onClick={() => setSaving(true)}>
            Save
          </Button>
          <Menu
            label="Query actions"
            items={[
              { label: 'New query', icon: FilePlus, onSelect: () => mayLeave() && show(undefined, '') },
              ...(current ? itemsOf(current) : []),
            ]}
          />
        </div>
        <QueryOutcome run={run} />
      </div>
      {saving && (
        <SaveDialog
          {...{ target, sql }}
          saved={current && { ...current, version: version ?? current.version }}
          onClose={() => setSaving(false)}
          onSaved={(query) => show(query, sql)}
        />
      )}
    </div>
  );
}
