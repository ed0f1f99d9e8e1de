import { ChevronFirst, ChevronLast, ChevronLeft, ChevronRight } from 'lucide-react';
import type { ReactNode } from 'react';
import { formatCount } from '@/lib/core/wording';
import { Button } from '../ui/button';

interface Props {
  offset: number;
  size: number;
  shown: number;
  more: boolean;
  total: number | null | undefined;
  onOffset: (offset: number) => void;
  children?: ReactNode;
}

/** Steps through rows whose total may not be known yet. */
export function GridFooter({ offset, size, shown, more, total, onOffset, children }: Props): ReactNode {
  const all = more ? total : offset + shown;
  const last = Math.floor(((all ?? 0) - 1) / size) * size;
  return (
    <div className="flex min-h-10 items-center gap-1 pr-1 pl-3 text-xs text-soft">
      <div className="min-w-0 flex-1">{children}</div>
      <span className="px-2 whitespace-nowrap tabular-nums">
        {shown > 0 &&
          `Rows ${formatCount(offset + 1)}–${formatCount(offset + shown)}${all ? ` of ${formatCount(all)}` : ''}`}
      </span>
      {(offset > 0 || more) && (
        <>
          <Button
            look="quiet"
            icon={ChevronFirst}
            aria-label="First rows"
            disabled={offset === 0}
            onClick={() => onOffset(0)}
          />
          <Button
            look="quiet"
            icon={ChevronLeft}
            aria-label="Previous rows"
            disabled={offset === 0}
            onClick={() => onOffset(Math.max(0, offset - size))}
          />
          <Button
            look="quiet"
            icon={ChevronRight}
            aria-label="Next rows"
            disabled={!more}
            onClick={() => onOffset(offset + size)}
          />
          <Button
            look="quiet"
            icon={ChevronLast}
            aria-label="Last rows"
            disabled={last <= offset}
            onClick={() => onOffset(last)}
          />
        </>
      )}
    </div>
  );
}
