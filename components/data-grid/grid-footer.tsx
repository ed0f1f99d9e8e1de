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
  const steps = [
    ['First rows', ChevronFirst, offset > 0, 0],
    ['Previous rows', ChevronLeft, offset > 0, Math.max(0, offset - size)],
    ['Next rows', ChevronRight, more, offset + size],
    ['Last rows', ChevronLast, last > offset, last],
  ] as const;
  return (
    <div className="flex min-h-10 items-center gap-1 pr-1 pl-3 text-xs text-soft">
      <div className="min-w-0 flex-1">{children}</div>
      <span className="px-2 whitespace-nowrap tabular-nums">
        {shown > 0 &&
          `Rows ${formatCount(offset + 1)}–${formatCount(offset + shown)}${all ? ` of ${formatCount(all)}` : ''}`}
      </span>
      {(offset > 0 || more) &&
        steps.map(([label, icon, possible, to]) => (
          <Button
            key={label}
            look="quiet"
            icon={icon}
            aria-label={label}
            disabled={!possible}
            onClick={() => onOffset(to)}
          />
        ))}
    </div>
  );
}
