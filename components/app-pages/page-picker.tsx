import clsx from 'clsx';
import type { ReactNode } from 'react';
import type { AppPage } from '@/lib/core/apps/definition';
import { withQuery } from '../apps/links';
import { Link } from '../ui/link';

export function shownPage<Page extends AppPage>(pages: Page[], pageId: string | undefined): Page | undefined {
  return pages.find(({ id }) => id === pageId) ?? pages[0];
}

export function PagePicker({
  path,
  pages,
  current,
}: {
  path: string;
  pages: AppPage[];
  current: AppPage | undefined;
}): ReactNode {
  return (
    <nav aria-label="Pages" className="flex min-w-0 flex-1 flex-wrap gap-1">
      {pages.map(({ id, title }) => (
        <Link
          key={id}
          href={withQuery(path, { page: id })}
          aria-current={id === current?.id ? 'page' : undefined}
          className={clsx(
            'max-w-72 truncate rounded-md px-3 leading-8 font-medium',
            id === current?.id ? 'bg-accent-tint text-accent' : 'text-soft hover:bg-sunken',
          )}
        >
          {title}
        </Link>
      ))}
    </nav>
  );
}
