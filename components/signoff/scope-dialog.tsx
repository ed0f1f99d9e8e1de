'use client';

import { type ReactNode, useState } from 'react';
import { start } from '@/app/actions/suites';
import { keysOf } from '@/lib/core/keys-of';
import { optionFields } from '@/lib/core/run/option-fields';
import type { SuiteBrief } from '@/lib/core/run/suite-view';
import { Dialog } from '../ui/dialog';
import { type Choice, SelectField, TextField } from '../ui/fields';
import { useAction } from '../ui/use-action';

const LISTS = {
  schemas: { label: 'Schemas', placeholder: 'All', hint: "The source's, with commas between them." },
  include: {
    label: 'Include',
    placeholder: 'Everything',
    hint: 'Only the tables, views and routines with these names. * stands for any text.',
  },
  exclude: { label: 'Exclude', placeholder: 'Nothing', hint: 'Leaves these out, such as tmp_*, audit.log.' },
};

const PROFILES = optionFields.comparisonProfile.choices ?? [];

interface Props {
  pipelineId: string;
  /** The sign-off whose scope it starts from. */
  last: SuiteBrief | undefined;
  onStarted: (suite: { id: string }) => void;
  onClose: () => void;
}

export function ScopeDialog({ pipelineId, last, onStarted, onClose }: Props): ReactNode {
  const [typed, setTyped] = useState<Partial<Record<keyof typeof LISTS, string>>>({});
  const [profile, setProfile] = useState<string>(last?.options?.comparisonProfile ?? '');
  const action = useAction(start, (suite) => {
    onClose();
    onStarted(suite);
  });
  const textOf = (list: keyof typeof LISTS): string => typed[list] ?? last?.scope?.[list].join(', ') ?? '';
  function submit(): void {
    const lists = keysOf(LISTS).map(
      (list) =>
        [
          list,
          textOf(list)
            .split(',')
            .flatMap((name) => name.trim() || []),
        ] as const,
    );
    action.submit({
      pipelineId,
      scope: Object.fromEntries(lists),
      options: profile ? { comparisonProfile: profile } : {},
    });
  }
  return (
    <Dialog
      title="Scope of the sign-off"
      description="A table that has an entity is compared by that one's target, mapping, key, filter and saved options."
      label="Start sign-off"
      {...{ action, onClose }}
      onSubmit={submit}
    >
      {keysOf(LISTS).map((list) => (
        <TextField
          key={list}
          mono
          {...LISTS[list]}
          value={textOf(list)}
          onChange={(text) => setTyped({ ...typed, [list]: text })}
        />
      ))}
      <SelectField
        label="Comparison profile"
        hint={PROFILES.find(([value]) => value === (profile || 'LOSSLESS'))?.[2]}
        choices={[
          ['', 'Lossless, unless another is saved'],
          ...PROFILES.map(([value, label]): Choice => [String(value), label]),
        ]}
        value={profile}
        onChange={setProfile}
      />
    </Dialog>
  );
}
