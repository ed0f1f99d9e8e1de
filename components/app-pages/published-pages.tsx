import { FileText } from 'lucide-react';
import type { ReactNode } from 'react';
import type { AppView } from '@/lib/core/apps/views';
import { appLink } from '../apps/links';
import { EmptyState } from '../ui/states';
import { Time } from '../ui/time';
import { PagePicker, shownPage } from './page-picker';
import { Widgets } from './widgets';

export function PublishedPages({ app, pageId }: { app: AppView; pageId: string | undefined }): ReactNode {
  const { pages, datasets, published, draftOpen } = app;
  const page = shownPage(pages, pageId);
  if (!page || !published) {
    return (
      <EmptyState icon={FileText} title="No published pages">
        Pages appear here once a Manager has added them and published the app.
      </EmptyState>
    );
  }
  return (
    <>
      <div className="mb-3 flex items-center gap-3">
        <PagePicker path={appLink(app.id, 'published')} pages={pages} current={page} />
        <p className="text-soft">
          {draftOpen ? (
            <>
              A draft is open, so this shows the data as published on <Time value={published.createdAt} />.
            </>
          ) : (
            'Live data.'
          )}
        </p>
      </div>
      <Widgets {...{ page, datasets }} snapshotId={draftOpen ? published.id : undefined} />
    </>
  );
}
