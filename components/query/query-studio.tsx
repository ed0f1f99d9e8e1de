'use client';

import { SquareTerminal } from 'lucide-react';
import { useRouter } from 'next/navigation';
import type { ReactNode } from 'react';
import type { AppView } from '@/lib/core/apps/views';
import type { ConnectionView } from '@/lib/core/views';
import { appLink, withQuery } from '../apps/links';
import { buttonClass } from '../ui/button';
import { type Choice, numbered, SelectField } from '../ui/fields';
import { Link } from '../ui/link';
import { Note } from '../ui/note';
import { PageHeader } from '../ui/page-header';
import { EmptyState } from '../ui/states';
import { mayLeave } from '../ui/use-leave-guard';
import { type ConsoleProps, QueryConsole } from './query-console';
import { addressOf, type Target } from './target';

interface Props extends Omit<ConsoleProps, 'target'> {
  target: Target | undefined;
  connections: ConnectionView[];
  apps: AppView[];
  /** Why the query that the link asked for could not be written. */
  failure?: string;
}

const linkTo = (target: Target): string => withQuery('/query', addressOf(target));

export function QueryStudio({ target, connections, apps, failure, ...rest }: Props): ReactNode {
  const router = useRouter();
  const choices = numbered([
    ...connections.map(({ id, name }): Choice => [linkTo({ connectionId: id }), `Connection: ${name}`]),
    ...apps.map((app): Choice => [linkTo({ connectionId: app.connectionId, app }), `App: ${app.name}`]),
  ]);
  return (
    <>
      <PageHeader
        title="Query Studio"
        description="A SQL console that only reads, under the data access policy."
      >
        {target?.app && (
          <Link href={appLink(target.app.id)} className={buttonClass('quiet')}>
            Open the app
          </Link>
        )}
        {target && (
          <SelectField
            bare
            label="Run on"
            className="w-72"
            choices={choices}
            value={linkTo(target)}
            onChange={(to) => mayLeave() && router.push(to)}
          />
        )}
      </PageHeader>
      <Note kind="error" className="mb-3">
        {failure}
      </Note>
      {target ? (
        <QueryConsole key={linkTo(target)} target={target} {...rest} />
      ) : (
        <EmptyState icon={SquareTerminal} title="Nothing to query yet">
          Add a database under Connections first.
        </EmptyState>
      )}
    </>
  );
}
