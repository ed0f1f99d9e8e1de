import { ArrowRight } from 'lucide-react';
import type { ReactNode } from 'react';
import type { PipelineView } from '@/lib/core/views';
import { Badge } from '../ui/note';

export function RouteLine({ pipeline: { source, target } }: { pipeline: PipelineView }): ReactNode {
  return (
    <span className="inline-flex flex-wrap items-center gap-1.5 text-soft">
      {source.name} <Badge>{source.engineLabel}</Badge>
      <ArrowRight aria-label="to" role="img" className="size-3.5" />
      {target.name} <Badge>{target.engineLabel}</Badge>
    </span>
  );
}
