'use client';

import { useState } from 'react';

export interface Draft<T> {
  values: T;
  change: (changes: Partial<T>) => void;
  /** The props that tie a field to one of the values. */
  bind: <Name extends keyof T>(name: Name) => { value: T[Name]; onChange: (value: T[Name]) => void };
}

/** What a form holds before it is saved. */
export function useDraft<T extends object>(initial: T): Draft<T> {
  const [values, setValues] = useState(initial);
  const change = (changes: Partial<T>): void => setValues((before) => ({ ...before, ...changes }));
  return {
    values,
    change,
    bind: (name) => ({
      value: values[name],
      onChange: (value) => setValues((before) => ({ ...before, [name]: value })),
    }),
  };
}
