'use client';

import type { ReactNode } from 'react';
import type { FieldErrors } from '@/lib/core/errors';
import { defaultOptions } from '@/lib/core/run/options';
import { SelectField, TextField, Tick } from '../ui/fields';
import { Badge } from '../ui/note';
import type { Draft } from '../ui/use-draft';
import { optionFields } from '@/lib/core/run/option-fields';
import type { OptionDrafts, PlainOption, RunDraft } from './run-draft';
import { holderLabels, holders, type Layers } from './use-saved-options';

export interface TabProps {
  draft: Draft<RunDraft>;
  /** The draft's, over the saved ones and the defaults. */
  options: OptionDrafts;
  setOptions: (changes: Partial<OptionDrafts>) => void;
  layers: Layers;
  errors: FieldErrors;
}

/** A hint, after where the option's value is saved, if the user has left it so. */
export function hintOf(name: keyof OptionDrafts, { draft, layers }: TabProps, hint?: string): ReactNode {
  const holder = holders.find((one) => name in layers[one]);
  if (!holder || name in draft.values.options) return hint;
  return (
    <>
      <Badge>Saved for {holderLabels[holder]}</Badge> {hint}
    </>
  );
}

/** `idle` says why the option would do nothing, and disables it. */
export function OptionControl({
  name,
  idle,
  ...tab
}: TabProps & { name: PlainOption; idle?: string | false }): ReactNode {
  const { label, hint, placeholder, choices } = optionFields[name];
  const { options, setOptions, errors } = tab;
  const value = options[name];
  const set = (to: typeof value): void => setOptions({ [name]: to });
  const shared = { name, label, disabled: Boolean(idle) };

  if (choices) {
    return (
      <SelectField
        {...shared}
        choices={choices.map(([choice, text]) => [String(choice), text])}
        hint={hintOf(name, tab, idle || choices.find(([choice]) => choice === value)?.[2])}
        value={String(value)}
        onChange={(picked) => set(choices.find(([choice]) => String(choice) === picked)?.[0] ?? null)}
      />
    );
  }
  if (typeof value === 'boolean')
    return <Tick {...shared} hint={hintOf(name, tab, idle || hint)} checked={value} onChange={set} />;
  return (
    <TextField
      {...shared}
      inputMode="decimal"
      placeholder={placeholder ?? String(defaultOptions[name])}
      hint={hintOf(name, tab, idle || hint)}
      error={errors[`options.${name}`]}
      value={String(value ?? '')}
      onChange={set}
    />
  );
}
