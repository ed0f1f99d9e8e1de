'use client';

import { useSyncExternalStore } from 'react';
import { type Language, languages } from '@/lib/core/rules/reasons';

const KEY = 'rowproof-language';

function subscribe(changed: () => void): () => void {
  addEventListener(KEY, changed);
  return () => removeEventListener(KEY, changed);
}

function preferred(): Language {
  const wanted = [localStorage.getItem(KEY) ?? '', ...navigator.languages].map((tag) => tag.slice(0, 2));
  return wanted.find((tag): tag is Language => Object.hasOwn(languages, tag)) ?? 'en';
}

export function chooseLanguage(language: Language): void {
  localStorage.setItem(KEY, language);
  dispatchEvent(new Event(KEY));
}

/** The language of reasons: the reader's choice, else the browser's. */
export function useLanguage(): Language {
  return useSyncExternalStore(subscribe, preferred, () => 'en');
}
