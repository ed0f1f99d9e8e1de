'use client';

import { FilePen, Pencil, Play, Send, Undo2 } from 'lucide-react';
import { useRouter } from 'next/navigation';
import type { ReactNode } from 'react';
import { limits } from '@/lib/core/apps/limits';
import type { AppView, SnapshotView } from '@/lib/core/apps/views';
import type { Action } from '@/lib/core/views';
import { formatCount } from '@/lib/core/wording';
import { Button } from '../ui/button';
import { confirmation, deleteItem } from '../ui/confirm-dialog';
import { DialogButton, type DialogOf } from '../ui/dialog-button';
import { type LinkTab, LinkTabs } from '../ui/link-tabs';
import { Menu } from '../ui/menu';
import { Badge, Note } from '../ui/note';
import { PageHeader } from '../ui/page-header';
import { useAction } from '../ui/use-action';
import { appLink } from './links';
import { NameDialog } from './name-dialog';

type Editing = Record<'publish' | 'openDraft' | 'discardDraft' | 'renameApp' | 'removeApp', Action<object>>;

interface Props {
  app: AppView;
  run?: Action<object, SnapshotView>;
  editing?: Editing;
}

export function AppState({ app: { published, draftOpen } }: { app: AppView }): ReactNode {
  return (
    <span className="inline-flex gap-1">
      <Badge>{published ? `Version ${published.number} published` : 'Not published'}</Badge>
      {published && draftOpen && <Badge warning>Draft open</Badge>}
    </span>
  );
}

function Run({ appId, run }: { appId: string; run: Action<object, SnapshotView> }): ReactNode {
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

function Edit({ app, editing }: { app: AppView; editing: Editing }): ReactNode {
  const router = useRouter();
  const draft = useAction(editing.openDraft);
  const { id, name, published, draftOpen } = app;
  const publishing = confirmation({
    title: `Publish version ${(published?.number ?? 0) + 1}?`,
    text: `This freezes the rules, up to ${formatCount(limits.keptRows.VERSION)} rows of each dataset, their findings and the queries' results. Readers see the pages on live rows, and on this snapshot whenever a draft is open.`,
    label: 'Publish',
    danger: false,
    action: () => editing.publish({ appId: id }),
  });
  const renaming: DialogOf = (close) => (
    <NameDialog
      title="Rename app"
      description="Readers see the new name at once."
      field="name"
      initial={name}
      saved={app}
      save={(to, seen) => editing.renameApp({ id, name: to, ...seen })}
      onClose={close}
    />
  );
  const discarding = confirmation({
    title: 'Discard the draft?',
    text: `Datasets, rules, queries and pages go back to version ${published?.number}.`,
    label: 'Discard',
    action: () => editing.discardDraft({ appId: id }),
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
          { label: 'Rename', icon: Pencil, dialog: renaming },
          !draftOpen && { label: 'Open a draft', icon: FilePen, onSelect: () => draft.submit({ appId: id }) },
          draftOpen && published !== null && { label: 'Discard the draft', icon: Undo2, dialog: discarding },
          deleteItem({
            title: `Delete the app "${name}"?`,
            text: 'Its rules, queries, pages, runs and versions go with it. The database is not touched.',
            action: () => editing.removeApp({ id }),
            onDone: () => router.push('/apps'),
          }),
        ]}
      />
    </>
  );
}

export function AppHeader({ app, run, editing }: Props): ReactNode {
  const tabs: LinkTab[] = [
    [appLink(app.id), 'Overview'],
    ...(editing ? [[appLink(app.id, 'pages'), 'Edit pages'] as const] : []),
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
        {run && <Run appId={app.id} run={run} />}
        {editing && <Edit {...{ app, editing }} />}
      </PageHeader>
      <LinkTabs label="App" tabs={tabs} />
    </>
  );
}
