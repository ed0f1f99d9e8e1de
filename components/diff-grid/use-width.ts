'use client';

import { useCallback, useState } from 'react';

/** The width of whichever element gets the returned ref. */
export function useWidth(): [width: number, ref: (element: HTMLElement | null) => () => void] {
  const [width, setWidth] = useState(0);
  const ref = useCallback((element: HTMLElement | null) => {
    const observer = new ResizeObserver(() => setWidth(element?.clientWidth ?? 0));
    if (element) observer.observe(element);
    return () => observer.disconnect();
  }, []);
  return [width, ref];
}
