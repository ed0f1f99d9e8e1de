'use client';

import { useEffect } from 'react';

/** Asks before the page is closed or a link is followed, while there is text that would be lost. */
export function useLeaveGuard(isUnsaved: boolean): void {
  useEffect(() => {
    if (!isUnsaved) return;
    const done = new AbortController();
    const options = { signal: done.signal, capture: true };
    addEventListener('beforeunload', (event) => event.preventDefault(), options);
    addEventListener(
      'click',
      (event) => {
        const link = event.target instanceof Element && event.target.closest('a[href^="/"]:not([target])');
        if (link && !event.ctrlKey && !event.metaKey && !confirm('Leave without saving your changes?'))
          event.preventDefault();
      },
      options,
    );
    return () => done.abort();
  }, [isUnsaved]);
}
