'use client';

import { type ComponentProps, type ReactNode, useState } from 'react';
import { typedNumber } from '@/lib/core/typed-number';
import { TextField } from './fields';

interface Props extends Omit<ComponentProps<typeof TextField>, 'value' | 'onChange'> {
  /** Undefined while the field is empty, and NaN, which the server refuses, while it holds no number. */
  value: number | undefined;
  onChange: (value: number | undefined) => void;
}

function read(text: string): number | undefined {
  const number = typedNumber(text);
  return typeof number === 'number' ? number : text.trim() ? NaN : undefined;
}

/** For a whole number. It shows what was typed for as long as that is the value. */
export function NumberField({ value, onChange, ...rest }: Props): ReactNode {
  const [typed, setTyped] = useState('');
  return (
    <TextField
      {...rest}
      inputMode="numeric"
      value={Object.is(read(typed), value) ? typed : Number.isNaN(value) ? '' : String(value ?? '')}
      onChange={(text) => {
        setTyped(text);
        onChange(read(text));
      }}
    />
  );
}
