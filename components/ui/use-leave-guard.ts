'use client';

import { useEffect, useState } from 'react';

/** How many editors hold something that leaving would lose. */
let unsaved = 0;

/** For a control that leaves an editor, or replaces what it holds, and is no link. */
export function mayLeave(): boolean {
  return unsaved === 0 || confirm('Leave without saving your changes?');
}

/** While it is true, a link, Back, Forward, a reload and closing the tab all ask first. */
export function useLeaveGuard(isUnsaved: boolean): void {
  useEffect(() => {
    if (!isUnsaved) return;
    unsaved++;
    return () => void unsaved--;
  }, [isUnsaved]);
}

/** Guards a form that stays open after a save. Gives whether it has just been saved, and what its save is to call. */
export function useSavedMark<T>(values: T): [justSaved: boolean, mark: () => void] {
  const [first] = useState(values);
  const [saved, setSaved] = useState<T>();
  useLeaveGuard(JSON.stringify(values) !== JSON.stringify(saved ?? first));
  return [saved === values, () => setSaved(values)];
}

/** Belongs in the root layout: only a listener that is older than the router's can keep Back and Forward from it. */
export function LeaveGuard(): null {
  useEffect(() => {
    const done = new AbortController();
    const options = { signal: done.signal, capture: true };
    const { navigation } = window as { navigation?: Navigation };
    let left: string | undefined;
    let returning = false;

    function onClick(event: MouseEvent): void {
      const { target, ctrlKey, metaKey, shiftKey } = event;
      const link = target instanceof Element && target.closest('a[href^="/"]:not([target], [download])');
      if (link && !ctrlKey && !metaKey && !shiftKey && !mayLeave()) event.preventDefault();
    }

    /** The browser has moved already, so a refusal moves it back unseen. A link within the page has no state. */
    function onTraverse(event: PopStateEvent): void {
      if (!returning && (!event.state || mayLeave())) return;
      event.stopImmediatePropagation();
      returning = !returning;
      if (returning) void (left ? navigation?.traverseTo(left) : history.forward());
    }

    navigation?.addEventListener('currententrychange', ({ from }) => (left = from.key), options);
    addEventListener('popstate', onTraverse, options);
    addEventListener('click', onClick, options);
    addEventListener('beforeunload', (event) => unsaved > 0 && event.preventDefault(), options);
    return () => done.abort();
  }, []);
  return null;
}
