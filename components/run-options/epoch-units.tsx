'use client';

import type { ReactNode } from 'react';
import { epochUnits, UNITS } from '@/lib/core/values/epoch';
import type { EntityColumns } from '@/lib/core/views';
import { capitalize } from '@/lib/core/wording';
import { Group, SelectField } from '../ui/fields';
import { hintOf, type TabProps } from './option-control';
import { optionFields } from '@/lib/core/run/option-fields';

const TIMES = ['date', 'time', 'timestamp'];
const NUMBERS = ['integer', 'decimal', 'float', 'dynamic'];
const { label, placeholder = '' } = optionFields.epochUnits;

/** Whether dates or times face numbers. Any column of a database that only hints at types may hold some. */
function mayCount(ends: EntityColumns['source']): boolean {
  return ends.some(
    (times) =>
      TIMES.includes(times.kind) &&
      ends.some((other) => other !== times && (NUMBERS.includes(other.kind) || other.holdsAnyCell)),
  );
}

export function EpochUnits({ columns, ...tab }: TabProps & { columns: EntityColumns }): ReactNode {
  const { values } = tab.draft;
  const chosen = tab.options.epochUnits ?? {};
  const counting = columns.pairs.filter(({ source, target }) => {
    const mapped = Object.hasOwn(values.mapping, source) ? values.mapping[source] : target;
    return mayCount([
      ...columns.source.filter(({ name }) => name === source),
      ...columns.target.filter(({ name }) => name === mapped),
    ]);
  });
  const names = [...new Set([...counting.map(({ source }) => source), ...Object.keys(chosen)])];
  function choose(column: string, picked: string): void {
    const unit = epochUnits.find((one) => one === picked);
    const units = Object.entries(chosen).filter(([name]) => name !== column);
    if (unit) units.push([column, unit]);
    tab.setOptions({ epochUnits: Object.fromEntries(units) });
  }

  return (
    names.length > 0 && (
      <Group title={label} className="grid-cols-2">
        {names.map((name) => (
          <SelectField
            key={name}
            name="epochUnits"
            label={`Numbers in ${name}`}
            hint={hintOf(
              'epochUnits',
              tab,
              'What they count since 1970, or for a time of day since midnight.',
            )}
            choices={[
              ['', placeholder],
              ...epochUnits.map((unit): [string, string] => [unit, capitalize(UNITS[unit].label)]),
            ]}
            value={Object.hasOwn(chosen, name) ? (chosen[name] ?? '') : ''}
            onChange={(picked) => choose(name, picked)}
          />
        ))}
      </Group>
    )
  );
}
