'use client';

import { useEffect, useEffectEvent, useRef, useState } from 'react';

/** Calls back each time that `value` changes, but not for the first. */
export function useOnChange<T>(value: T, onChange: (before: T) => void): void {
  const seen = useRef(value);
  const announce = useEffectEvent(onChange);
  useEffect(() => {
    if (seen.current !== value) announce(seen.current);
    seen.current = value;
  }, [value]);
}

/** `value`, once it has stayed the same for a while. */
export function useSettled<T>(value: T, milliseconds: number): T {
  const [settled, setSettled] = useState(value);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(value), milliseconds);
    return () => clearTimeout(timer);
  }, [value, milliseconds]);
  return settled;
}
