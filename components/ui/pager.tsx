import type { ReactNode } from 'react';
import { formatCount } from '@/lib/core/wording';
import { Button } from './button';

interface Props {
  size: number;
  offset: number;
  total: number;
  onChange: (offset: number) => void;
  labels?: [back: string, forward: string];
}

/** Steps through a list. It is absent while one page holds it all. */
export function Pager({ size, offset, total, onChange, labels = ['Newer', 'Older'] }: Props): ReactNode {
  if (total <= size && offset === 0) return null;
  return (
    <div className="flex items-center justify-end gap-2">
      <span className="text-xs text-soft">
        {formatCount(offset + 1)}–{formatCount(Math.min(offset + size, total))} of {formatCount(total)}
      </span>
      <Button look="quiet" disabled={offset === 0} onClick={() => onChange(Math.max(0, offset - size))}>
        {labels[0]}
      </Button>
      <Button look="quiet" disabled={offset + size >= total} onClick={() => onChange(offset + size)}>
        {labels[1]}
      </Button>
    </div>
  );
}
