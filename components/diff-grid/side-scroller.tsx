import type { CSSProperties, ReactNode } from 'react';

/** All in pixels. */
interface Props {
  /** The visible width of one side. */
  half: number;
  /** How much wider its columns are. */
  overflow: number;
  shift: number;
  onShift: (shift: number) => void;
}

/** One scroll bar for both halves of the grid. */
export function SideScroller({ half, overflow, shift, onShift }: Props): ReactNode {
  const width = half * 2;
  const thumb = Math.max(40, (width * half) / (half + overflow));
  return (
    <input
      type="range"
      aria-label="Scroll both sides sideways"
      max={overflow}
      value={shift}
      onChange={(event) => onShift(Number(event.target.value))}
      className="side-scroller"
      style={{ width, '--thumb': `${thumb}px` } as CSSProperties}
    />
  );
}
