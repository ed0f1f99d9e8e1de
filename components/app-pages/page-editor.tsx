'use client';

import { ArrowDown, ArrowUp, FileText, Pencil, Plus, Trash2 } from 'lucide-react';
import { useRouter } from 'next/navigation';
import { type ReactNode, useState } from 'react';
import { type AppPage, nodeNames, type Widget } from '@/lib/core/apps/definition';
import type { AppView } from '@/lib/core/apps/views';
import type { Action } from '@/lib/core/views';
import { appLink, withQuery } from '../apps/links';
import { NameDialog } from '../apps/name-dialog';
import { Button } from '../ui/button';
import { ConfirmDialog } from '../ui/confirm-dialog';
import { Menu } from '../ui/menu';
import { Note } from '../ui/note';
import { EmptyState } from '../ui/states';
import { useSave } from '../ui/use-save';
import { PagePicker, shownPage } from './page-picker';
import { WidgetDialog } from './widget-dialog';
import { Widgets } from './widgets';

interface Props {
  app: AppView;
  pageId: string | undefined;
  addPage: Action<object, AppPage>;
  savePage: Action<object, AppPage>;
  removePage: Action<object>;
}

/** The draft's pages, on live rows. */
export function PageEditor({ app, pageId, addPage, savePage, removePage }: Props): ReactNode {
  const router = useRouter();
  const path = appLink(app.id, 'pages');
  const page = shownPage(app.pages, pageId);
  const widgets = page?.widgets ?? [];
  /** A number is the place of the widget that is being edited. */
  const [open, setOpen] = useState<'add' | 'rename' | 'delete' | number>();
  const onClose = (): void => setOpen(undefined);
  const { submit: save, message } = useSave(undefined, savePage);
  const submit = (next: Widget[]): void => save({ id: page?.id, version: page?.version, widgets: next });
  const swap = (first: number): void =>
    submit(widgets.toSpliced(first, 2, ...widgets.slice(first, first + 2).reverse()));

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
        <Button icon={Plus} onClick={() => setOpen('add')}>
          Add page
        </Button>
        {page && (
          <Menu
            label="Page actions"
            items={[
              { label: 'Rename', icon: Pencil, onSelect: () => setOpen('rename') },
              { label: 'Delete', icon: Trash2, danger: true, onSelect: () => setOpen('delete') },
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
      {(open === 'add' || open === 'rename') && (
        <NameDialog
          title={open === 'add' ? 'Add page' : 'Rename page'}
          description="Readers see the change once the app is published."
          field="title"
          initial={open === 'add' ? '' : page?.title}
          saved={open === 'add' ? undefined : page}
          save={(title, seen) =>
            open === 'add' ? addPage({ appId: app.id, title }) : savePage({ id: page?.id, title, ...seen })
          }
          onClose={onClose}
          onSaved={({ id }) => {
            onClose();
            router.push(withQuery(path, { page: id }));
          }}
        />
      )}
      {page && open === 'delete' && (
        <ConfirmDialog
          title={`Delete the page "${page.title}"?`}
          label="Delete"
          action={() => removePage({ id: page.id })}
          onClose={onClose}
        >
          Readers keep it until the app is published again.
        </ConfirmDialog>
      )}
      {typeof open === 'number' && (
        <WidgetDialog
          app={app}
          saved={widgets[open]}
          page={page}
          save={({ version, ...widget }) =>
            savePage({ id: page?.id, version, widgets: widgets.toSpliced(open, 1, widget) })
          }
          onClose={onClose}
        />
      )}
    </>
  );
}
