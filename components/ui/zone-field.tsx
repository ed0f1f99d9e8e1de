'use client';

import { type ComponentProps, type ReactNode, useId } from 'react';
import { TextField } from './fields';

export function ZoneField(props: Omit<ComponentProps<typeof TextField>, 'label'>): ReactNode {
  const id = useId();
  return (
    <>
      <TextField label="Time zone" list={id} {...props} />
      <datalist id={id}>
        {Intl.supportedValuesOf('timeZone').map((zone) => (
          <option key={zone} value={zone} />
        ))}
      </datalist>
    </>
  );
}
