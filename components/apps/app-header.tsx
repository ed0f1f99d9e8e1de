'use client';

import { FilePen, Play, Send, Undo2 } from 'lucide-react';
import { useRouter } from 'next/navigation';
import type { ReactNode } from 'react';
import { discardDraft, openDraft, publish, removeApp, renameApp, run } from '@/app/actions/apps';
import { limits } from '@/lib/core/apps/limits';
import type { AppView } from '@/lib/core/apps/views';
import { formatCount } from '@/lib/core/wording';
import { Button } from '../ui/button';
import { confirmation, deleteItem } from '../ui/confirm-dialog';
import { DialogButton } from '../ui/dialog-button';
import { type LinkTab, LinkTabs } from '../ui/link-tabs';
import { Menu } from '../ui/menu';
import { Badge, Note } from '../ui/note';
import { PageHeader } from '../ui/page-header';
import { useAction } from '../ui/use-action';
import { appLink } from './links';
import { renameItem } from './name-dialog';

interface Props {
  app: AppView;
  mayRun: boolean;
  mayEdit: boolean;
}

export function AppState({ app: { published, draftOpen } }: { app: AppView }): ReactNode {
  return (
    <span className="inline-flex gap-1">
      <Badge>{published ? `Version ${published.number} published` : 'Not published'}</Badge>
      {published && draftOpen && <Badge warning>Draft open</Badge>}
    </span>
  );
}

function Run({ appId }: { appId: string }): ReactNode {
  const router = useRouter();
  const { submit, busy, message } = useAction(run, ({ id }) => router.push(appLink(appId, 'history', id)));
  return (
    <>
      <Note kind="error">{message}</Note>
      <Button icon={Play} busy={busy} onClick={() => submit({ appId })}>
        Run
      </Button>
    </>
  );
}

function Edit({ app }: { app: AppView }): ReactNode {
  const router = useRouter();
  const draft = useAction(openDraft);
  const { id, name, published, draftOpen } = app;
  const publishing = confirmation({
    title: `Publish version ${(published?.number ?? 0) + 1}?`,
    text: `This freezes the rules, up to ${formatCount(limits.keptRows.VERSION)} rows of each dataset, their findings and the queries' results. Readers see the pages on live rows, and on this snapshot whenever a draft is open.`,
    label: 'Publish',
    danger: false,
    action: () => publish({ appId: id }),
  });

  const discarding = confirmation({
    title: 'Discard the draft?',
    text: `Datasets, rules, queries and pages go back to version ${published?.number}.`,
    label: 'Discard',
    action: () => discardDraft({ appId: id }),
  });
  return (
    <>
      <Note kind="error">{draft.message}</Note>
      <DialogButton look={draftOpen ? 'primary' : 'plain'} icon={Send} dialog={publishing}>
        Publish
      </DialogButton>
      <Menu
        label="App actions"
        items={[
          renameItem({
            title: 'Rename app',
            description: 'Readers see the new name at once.',
            field: 'name',
            initial: name,
            saved: app,
            save: (to, seen) => renameApp({ id, name: to, ...seen }),
          }),
          !draftOpen && { label: 'Open a draft', icon: FilePen, onSelect: () => draft.submit({ appId: id }) },
          draftOpen && published !== null && { label: 'Discard the draft', icon: Undo2, dialog: discarding },
          deleteItem({
            title: `Delete the app "${name}"?`,
            text: 'Its rules, queries, pages, runs and versions go with it. The database is not touched.',
            action: () => removeApp({ id }),
            onDone: () => router.push('/apps'),
          }),
        ]}
      />
    </>
  );
}

export function AppHeader({ app, mayRun, mayEdit }: Props): ReactNode {
  const tabs: LinkTab[] = [
    [appLink(app.id), 'Overview'],
    ...(mayEdit ? [[appLink(app.id, 'pages'), 'Edit pages'] as const] : []),
    [appLink(app.id, 'published'), 'Published pages'],
    [appLink(app.id, 'history'), 'History'],
  ];
  return (
    <>
      <PageHeader
        title={app.name}
        trail={[['/apps', 'Apps']]}
        description={
          <>
            <span className="mr-2">On {app.connectionName}</span>
            <AppState app={app} />
          </>
        }
      >
        {mayRun && <Run appId={app.id} />}
        {mayEdit && <Edit app={app} />}
      </PageHeader>
      <LinkTabs label="App" tabs={tabs} />
    </>
  );
}
