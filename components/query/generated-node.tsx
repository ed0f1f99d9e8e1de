'use client';

import { sql } from '@codemirror/lang-sql';
import { Play } from 'lucide-react';
import type { ReactNode } from 'react';
import type { AppView } from '@/lib/core/apps/views';
import { appLink } from '../apps/links';
import { Button } from '../ui/button';
import { CodeEditor } from '../ui/code-editor';
import { Note } from '../ui/note';
import { PageHeader } from '../ui/page-header';
import { Loading } from '../ui/states';
import { useRead } from '../ui/use-read';
import { QueryOutcome } from './query-outcome';
import { useSqlRun } from './use-sql-run';

const SQL = sql();
const HOLDS = {
  rules: 'One row for each rule, with the reason for any that is skipped.',
  errors: "One row for each rule that a row fails. Join row_id to a dataset's _row_id.",
};

export function GeneratedNode({
  app,
  node,
  name,
}: {
  app: AppView;
  node: keyof typeof HOLDS;
  name: string;
}): ReactNode {
  const { data, error } = useRead<{ sql: string }>(`/api/apps/${app.id}/generated/${node}`);
  const run = useSqlRun(`/api/apps/${app.id}/query`);
  const start = (): void => run.mutate({ sql: `SELECT * FROM ${name}` });
  return (
    <>
      <PageHeader
        title={name}
        description={`${HOLDS[node]} It is read-only, and follows the rules as they change.`}
        trail={[
          ['/apps', 'Apps'],
          [appLink(app.id), app.name],
        ]}
      >
        <Button look="primary" icon={Play} busy={run.isPending} onClick={start}>
          Run
        </Button>
      </PageHeader>
      <div className="grid grid-cols-1 gap-3">
        <Note kind="error">{error?.message}</Note>
        {!data && !error && <Loading>Writing the SQL…</Loading>}
        {data && (
          <CodeEditor
            label="Generated SQL"
            language={SQL}
            value={data.sql}
            onSubmit={start}
            className="h-56"
          />
        )}
        <QueryOutcome run={run} />
      </div>
    </>
  );
}
