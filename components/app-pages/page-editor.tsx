'use client';

import { ArrowDown, ArrowUp, FileText, Pencil, Plus, Trash2 } from 'lucide-react';
import { useRouter } from 'next/navigation';
import { type ReactNode, useState } from 'react';
import { addPage, removePage, savePage } from '@/app/actions/apps';
import { nodeNames, type Widget } from '@/lib/core/apps/definition';
import type { AppView } from '@/lib/core/apps/views';
import { appLink, withQuery } from '../apps/links';
import { NameDialog, renameItem } from '../apps/name-dialog';
import { Button } from '../ui/button';
import { deleteItem } from '../ui/confirm-dialog';
import { DialogButton, type DialogOf } from '../ui/dialog-button';
import { Menu } from '../ui/menu';
import { Note } from '../ui/note';
import { EmptyState } from '../ui/states';
import { useSave } from '../ui/use-save';
import { PagePicker, shownPage } from './page-picker';
import { WidgetDialog } from './widget-dialog';
import { Widgets } from './widgets';

/** The draft's pages, on live rows. */
export function PageEditor({ app, pageId }: { app: AppView; pageId: string | undefined }): ReactNode {
  const router = useRouter();
  const path = appLink(app.id, 'pages');
  const page = shownPage(app.pages, pageId);
  const widgets = page?.widgets ?? [];
  /** The place of the widget that is being edited. */
  const [open, setOpen] = useState<number>();
  const { submit: save, message } = useSave(undefined, savePage);
  const submit = (next: Widget[]): void => save({ id: page?.id, version: page?.version, widgets: next });
  const swap = (first: number): void =>
    submit(widgets.toSpliced(first, 2, ...widgets.slice(first, first + 2).reverse()));
  const naming = {
    description: 'Readers see the change once the app is published.',
    field: 'title',
  } as const;
  const adding: DialogOf = (close) => (
    <NameDialog
      {...naming}
      title="Add page"
      save={(title) => addPage({ appId: app.id, title })}
      onClose={close}
      onSaved={({ id }) => {
        close();
        router.push(withQuery(path, { page: id }));
      }}
    />
  );

  const controls = (index: number): ReactNode => (
    <Menu
      label={`Actions for widget ${index + 1}`}
      items={[
        { label: 'Edit', icon: Pencil, onSelect: () => setOpen(index) },
        index > 0 && { label: 'Move up', icon: ArrowUp, onSelect: () => swap(index - 1) },
        index < widgets.length - 1 && { label: 'Move down', icon: ArrowDown, onSelect: () => swap(index) },
        { label: 'Remove', icon: Trash2, danger: true, onSelect: () => submit(widgets.toSpliced(index, 1)) },
      ]}
    />
  );

  return (
    <>
      <div className="mb-3 flex items-start gap-2">
        <PagePicker path={path} pages={app.pages} current={page} />
        {page && (
          <Button icon={Plus} disabled={nodeNames(app).length === 0} onClick={() => setOpen(widgets.length)}>
            Add widget
          </Button>
        )}
        <DialogButton icon={Plus} dialog={adding}>
          Add page
        </DialogButton>
        {page && (
          <Menu
            label="Page actions"
            items={[
              renameItem({
                ...naming,
                title: 'Rename page',
                initial: page.title,
                saved: page,
                save: (title, seen) => savePage({ id: page.id, title, ...seen }),
              }),
              deleteItem({
                title: `Delete the page "${page.title}"?`,
                text: 'Readers keep it until the app is published again.',
                action: () => removePage({ id: page.id }),
              }),
            ]}
          />
        )}
      </div>
      <Note kind="error" className="mb-3">
        {message}
      </Note>
      {page ? (
        <Widgets page={page} datasets={app.datasets} controls={controls} />
      ) : (
        <EmptyState icon={FileText} title="No pages yet">
          A page is a list of tables and bar charts. Readers see it once the app is published.
        </EmptyState>
      )}
      {open !== undefined && (
        <WidgetDialog
          app={app}
          saved={widgets[open]}
          page={page}
          save={({ version, ...widget }) =>
            savePage({ id: page?.id, version, widgets: widgets.toSpliced(open, 1, widget) })
          }
          onClose={() => setOpen(undefined)}
        />
      )}
    </>
  );
}
