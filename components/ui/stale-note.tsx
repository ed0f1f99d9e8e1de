'use client';

import type { MouseEvent, ReactNode } from 'react';
import type { Stale } from '@/lib/core/errors';
import { fieldLabel } from '@/lib/core/plain/fields';
import { Button } from './button';
import { Time } from './time';

const MOST_FIELDS = 8;

interface Props {
  changes: Stale['changes'];
  onOverwrite: (event: MouseEvent<HTMLButtonElement>) => void;
}

/** What an error note holds when a save came after a change that its editor had not seen. */
export function StaleNote({ changes, onOverwrite }: Props): ReactNode {
  return (
    <>
      <p>Not saved: this was changed after you opened it. What you typed is still here.</p>
      <ul>
        {changes.map(({ by, at, fields }, index) => (
          <li key={index}>
            {by} changed {fields.slice(0, MOST_FIELDS).map(fieldLabel).join(', ') || 'it'}
            {fields.length > MOST_FIELDS && ' and more'} at <Time value={at} />.
          </li>
        ))}
      </ul>
      <div className="mt-2 flex flex-wrap gap-2 text-ink">
        <Button onClick={() => location.reload()}>Discard mine and reload</Button>
        <Button onClick={onOverwrite}>Overwrite with mine</Button>
      </div>
    </>
  );
}
