'use client';

import { LayoutGrid, Plus } from 'lucide-react';
import { useRouter } from 'next/navigation';
import { type ReactNode, useState } from 'react';
import { addApp } from '@/app/actions/apps';
import type { AppView } from '@/lib/core/apps/views';
import type { ConnectionView } from '@/lib/core/views';
import { formatCount } from '@/lib/core/wording';
import { Button } from '../ui/button';
import { numbered, SelectField } from '../ui/fields';
import { Link } from '../ui/link';
import { PageHeader } from '../ui/page-header';
import { EmptyState } from '../ui/states';
import { Table } from '../ui/table';
import { AppState } from './app-header';
import { appLink } from './links';
import { NameDialog } from './name-dialog';

interface Props {
  apps: AppView[];
  connections: ConnectionView[];
  mayEdit: boolean;
}

export function AppList({ apps, connections, mayEdit }: Props): ReactNode {
  const router = useRouter();
  const [connectionId, setConnectionId] = useState<string>();
  return (
    <>
      <PageHeader
        title="Apps"
        description="Each checks the tables of one connection against rules, and shows the results on pages."
      >
        {mayEdit && (
          <Button look="primary" icon={Plus} onClick={() => setConnectionId(connections[0]?.id)}>
            Add app
          </Button>
        )}
      </PageHeader>
      {apps.length === 0 ? (
        <EmptyState icon={LayoutGrid} title="No apps yet">
          {!mayEdit
            ? 'A Manager can add one.'
            : 'Add one, choose its tables or upload files, and say what must hold of their rows.'}
        </EmptyState>
      ) : (
        <Table
          card
          className="table-fixed [&_td]:truncate"
          columns={{
            App: '',
            Connection: '',
            Datasets: 'w-24 text-right',
            Rules: 'w-24 text-right',
            Pages: 'w-24 text-right',
            State: 'w-64',
          }}
        >
          {apps.map((app) => (
            <tr key={app.id}>
              <td>
                <Link
                  className="link font-medium"
                  href={!mayEdit && app.pages.length > 0 ? appLink(app.id, 'published') : appLink(app.id)}
                >
                  {app.name}
                </Link>
              </td>
              <td>{app.connectionName}</td>
              {[
                app.datasets.length,
                app.datasets.reduce((sum, { ruleCount }) => sum + ruleCount, 0),
                app.pages.length,
              ].map((count, index) => (
                <td key={index} className="text-right tabular-nums">
                  {formatCount(count)}
                </td>
              ))}
              <td>
                <AppState app={app} />
              </td>
            </tr>
          ))}
        </Table>
      )}
      {connectionId && (
        <NameDialog
          title="Add app"
          description="An app only reads its connection, and creates nothing there."
          field="name"
          save={(name) => addApp({ name, connectionId })}
          onClose={() => setConnectionId(undefined)}
          onSaved={({ id }) => router.push(appLink(id))}
        >
          <SelectField
            label="Connection"
            choices={numbered(connections.map(({ id, name }) => [id, name]))}
            value={connectionId}
            onChange={setConnectionId}
          />
        </NameDialog>
      )}
    </>
  );
}
