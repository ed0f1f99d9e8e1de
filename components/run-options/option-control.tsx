'use client';

import type { ReactNode } from 'react';
import type { FieldErrors } from '@/lib/core/errors';
import { defaultOptions } from '@/lib/core/run/options';
import { SelectField, TextField, Tick } from '../ui/fields';
import type { Draft } from '../ui/use-draft';
import { optionFields } from './option-fields';
import type { PlainOption, RunDraft } from './run-draft';

export interface TabProps {
  draft: Draft<RunDraft>;
  errors: FieldErrors;
}

/** `idle` says why the option would do nothing, and disables it. */
export function OptionControl({
  name,
  draft,
  errors,
  idle,
}: TabProps & { name: PlainOption; idle?: string | false }): ReactNode {
  const { label, hint, placeholder, choices } = optionFields[name];
  const { options } = draft.values;
  const value = options[name];
  const set = (to: typeof value): void => draft.change({ options: { ...options, [name]: to } });
  const shared = { label, disabled: Boolean(idle) };

  if (choices) {
    return (
      <SelectField
        {...shared}
        choices={choices.map(([choice, text]) => [String(choice), text])}
        hint={idle || choices.find(([choice]) => choice === value)?.[2]}
        value={String(value)}
        onChange={(picked) => set(choices.find(([choice]) => String(choice) === picked)?.[0] ?? null)}
      />
    );
  }
  if (typeof value === 'boolean')
    return <Tick {...shared} hint={idle || hint} checked={value} onChange={set} />;
  return (
    <TextField
      {...shared}
      inputMode="decimal"
      placeholder={placeholder ?? String(defaultOptions[name])}
      hint={idle || hint}
      error={errors[`options.${name}`]}
      value={String(value ?? '')}
      onChange={set}
    />
  );
}
