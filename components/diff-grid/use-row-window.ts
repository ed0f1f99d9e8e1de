'use client';

import { useEffect, useEffectEvent, useRef, useState } from 'react';
import { HEADER_HEIGHT } from './grid-header';

export const ROW_HEIGHT = 32;
const OVERSCAN = 8;
/** Browsers cut an element off at 17 to 33 million pixels, and at fewer when zoomed. */
const MAX_HEIGHT = 4_000_000;

export interface RowWindow {
  /** For the element that scrolls. */
  ref: (element: HTMLDivElement | null) => void;
  width: number;
  /** Of the element that holds the rows. */
  height: number;
  /** The rows to draw, with the distance of each from the top of that element. */
  rows: { index: number; top: number }[];
  focus: () => void;
  reveal: (index: number) => void;
}

/**
 * Which of `count` rows are in view. Where they are taller than an element may be, a pixel of the scrollbar stands
 * for several of the list, while the wheel and the keys still move by the list's own.
 */
export function useRowWindow(count: number): RowWindow {
  const [element, ref] = useState<HTMLDivElement | null>(null);
  const [{ width, room }, setSize] = useState({ width: 0, room: 0 });
  const [drawn, setDrawn] = useState(0);
  // Events can come faster than renders.
  const latest = useRef(0);

  const height = Math.min(count * ROW_HEIGHT, MAX_HEIGHT);
  const farthest = Math.max(0, count * ROW_HEIGHT - room);
  const scale = height < MAX_HEIGHT ? 1 : farthest / (height - room);

  function scrollTo(to: number): void {
    setDrawn((latest.current = Math.max(0, Math.min(farthest, to))));
    element?.scrollTo({ top: latest.current / scale });
  }
  const onScroll = useEffectEvent(({ scrollTop }: HTMLElement) => {
    if (scale === 1 || Math.abs(scrollTop - latest.current / scale) > 1)
      setDrawn((latest.current = scrollTop * scale));
  });
  const onWheel = useEffectEvent((event: WheelEvent) => {
    if (event.ctrlKey || event.shiftKey) return;
    const before = latest.current;
    scrollTo(before + event.deltaY);
    if (latest.current !== before) event.preventDefault();
  });
  const keepPlace = useEffectEvent(() => scrollTo(latest.current));

  useEffect(() => {
    if (!element) return;
    const observer = new ResizeObserver(() =>
      setSize({ width: element.clientWidth, room: Math.max(0, element.clientHeight - HEADER_HEIGHT) }),
    );
    observer.observe(element);
    const left = new AbortController();
    element.addEventListener('scroll', () => onScroll(element), { signal: left.signal });
    if (scale > 1) element.addEventListener('wheel', onWheel, { signal: left.signal, passive: false });
    keepPlace();
    return () => {
      observer.disconnect();
      left.abort();
    };
  }, [element, scale]);

  const top = Math.min(drawn, farthest);
  const lift = Math.round(top - top / scale);
  const first = Math.max(0, Math.floor(top / ROW_HEIGHT) - OVERSCAN);
  const end = Math.min(count, Math.ceil((top + room) / ROW_HEIGHT) + OVERSCAN);
  return {
    ref,
    width,
    height,
    rows: Array.from({ length: end - first }, (_, place) => first + place).map((index) => ({
      index,
      top: index * ROW_HEIGHT - lift,
    })),
    focus: () => element?.focus({ preventScroll: true }),
    reveal: (index) =>
      scrollTo(Math.min(index * ROW_HEIGHT, Math.max(latest.current, (index + 1) * ROW_HEIGHT - room))),
  };
}
