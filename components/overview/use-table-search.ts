'use client';

import { useSearchParams } from 'next/navigation';
import { useState } from 'react';
import { useOnChange, useSettled } from '../ui/use-change';
import { setAddress } from '../validator/use-runs';

interface TableSearch {
  search: string;
  offset: number;
  typed: string;
  setTyped: (text: string) => void;
}

/** The search and the page of a list of tables. Both live in the address, which follows the typing after a pause. */
export function useTableSearch(): TableSearch {
  const address = useSearchParams();
  const search = address.get('search') ?? '';
  const offset = Number(/^\d{1,9}$/.exec(address.get('offset') ?? '')?.[0] ?? 0);
  const [typed, setTyped] = useState(search);
  const settled = useSettled(typed, 250);
  useOnChange(settled, () => setAddress({ search: settled || null, offset: null }));
  useOnChange(search, () => search !== settled && setTyped(search));
  return { search, offset, typed, setTyped };
}
