import { ChevronRight } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from './link';

interface Props {
  title: string;
  description?: ReactNode;
  trail?: [href: string, label: string][];
  children?: ReactNode;
}

export function PageHeader({ title, description, trail, children }: Props): ReactNode {
  return (
    <div className="mb-4 flex items-end gap-2">
      <div className="min-w-0 flex-1">
        {trail && (
          <nav aria-label="Breadcrumb" className="mb-1 flex items-center gap-1 text-xs text-soft">
            {trail.map(([href, label]) => (
              <span key={href} className="flex min-w-0 items-center gap-1">
                <Link href={href} className="truncate hover:text-ink hover:underline">
                  {label}
                </Link>
                <ChevronRight aria-hidden className="size-3" />
              </span>
            ))}
          </nav>
        )}
        <h1 className="truncate text-lg font-semibold">{title}</h1>
        {description && <p className="text-soft">{description}</p>}
      </div>
      {children}
    </div>
  );
}
