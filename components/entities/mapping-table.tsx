'use client';

import { type ReactNode, useState } from 'react';
import type { ColumnMapping } from '@/lib/core/entity/definition';
import { pairNames } from '@/lib/core/names';
import type { EntityColumns } from '@/lib/core/views';
import { type Choice, SelectField, TextField, Tick } from '../ui/fields';
import { Badge } from '../ui/note';
import { toggled } from '../ui/toggled';

/** The value of "Not copied" in a list of column names, none of which can hold a NUL. */
const DROPPED = '\0';
const ANOTHER = '\0another';

/** Each source column's target as a run would decide it: null when it is not copied, undefined when it has no match. */
export function targetsOf(
  columns: EntityColumns,
  mapping: ColumnMapping,
): Map<string, string | null | undefined> {
  const chosen = new Map(Object.entries(mapping));
  const taken = new Set(chosen.values());
  const sources = columns.source.map(({ name }) => name);
  // The server knows pairs that names do not show, such as those of a file without a header.
  for (const { source, target } of columns.pairs) {
    if (target === null || chosen.has(source) || taken.has(target)) continue;
    chosen.set(source, target);
    taken.add(target);
  }
  const paired = pairNames(
    sources.filter((name) => !chosen.has(name)),
    columns.target.map(({ name }) => name).filter((name) => !taken.has(name)),
  );
  return new Map(sources.map((name) => [name, chosen.has(name) ? chosen.get(name) : paired.get(name)]));
}

interface Props {
  columns: EntityColumns;
  keyColumns: string[];
  mapping: ColumnMapping;
  onChange: (changes: { key?: string[]; mapping?: ColumnMapping }) => void;
  /** Adds a Compare checkbox to each column. */
  compare?: {
    excluded: string[];
    isSkipped: (ends: EntityColumns['source']) => boolean;
    onChange: (excluded: string[]) => void;
  };
}

interface TargetProps {
  label: string;
  choices: Choice[];
  value: string;
  onChange: (target: string) => void;
}

/** A list of the target's columns, which gives way to a box for a path that is not in it. */
function TargetField({ choices, value, onChange, ...shared }: TargetProps): ReactNode {
  const [typed, setTyped] = useState<string>();
  const [returned, setReturned] = useState(false);
  if (typed === undefined) {
    const choose = (to: string): void => (to === ANOTHER ? setTyped('') : onChange(to));
    return (
      <SelectField bare mono {...shared} {...{ choices, value }} autoFocus={returned} onChange={choose} />
    );
  }
  const finish = (byKey: boolean): void => {
    if (typed.trim() !== '') onChange(typed.trim());
    setReturned(byKey);
    setTyped(undefined);
  };
  return (
    <TextField
      bare
      mono
      autoFocus
      {...shared}
      placeholder="A path, such as address.city"
      value={typed}
      onChange={setTyped}
      onBlur={() => finish(false)}
      onKeyDown={(event) => {
        if (event.key !== 'Enter') return;
        event.preventDefault();
        finish(true);
      }}
    />
  );
}

export function MappingTable({ columns, keyColumns, mapping, onChange, compare }: Props): ReactNode {
  const targets = targetsOf(columns, mapping);
  const used = new Set(targets.values());

  function map(source: string, target: string): void {
    const others = Object.entries(mapping).filter(([name, to]) => name !== source && to !== target);
    const automatic = (targetsOf(columns, Object.fromEntries(others)).get(source) ?? '') === target;
    onChange({
      mapping: Object.fromEntries(
        automatic ? others : [...others, [source, target === DROPPED ? null : target]],
      ),
    });
  }

  return (
    <table className="data-table table-fixed [&_td]:h-9.5">
      <thead>
        <tr>
          {compare && <th className="w-20">Compare</th>}
          <th className="w-12">Key</th>
          <th>Source column</th>
          <th>Source type</th>
          <th className="w-[26%]">Target column</th>
          <th>Target type</th>
        </tr>
      </thead>
      <tbody className="font-mono text-xs">
        {columns.source.map((column) => {
          const { name, type } = column;
          const target = targets.get(name);
          const isKey = keyColumns.includes(name);
          const skipped =
            !isKey &&
            compare?.isSkipped([column, ...columns.target.filter((other) => other.name === target)]);
          const choices: Choice[] = [
            ...(target === undefined ? [['', 'No match'] as const] : []),
            ...columns.target.map((column): Choice => [column.name, column.name]),
            ...(columns.targetTakesAnyField ? [[ANOTHER, 'Another field…'] as const] : []),
            [DROPPED, 'Not copied'],
          ];
          return (
            <tr key={name}>
              {compare && (
                <td>
                  <Tick
                    bare
                    label={`Compare ${name}`}
                    title={isKey ? 'Key columns are always compared' : undefined}
                    disabled={isKey || target === null || skipped}
                    checked={isKey || (target !== null && !skipped && !compare.excluded.includes(name))}
                    onChange={(on) => compare.onChange(toggled(compare.excluded, name, !on))}
                  />
                </td>
              )}
              <td>
                <Tick
                  bare
                  label={`Use ${name} in the key`}
                  checked={isKey}
                  onChange={(on) => onChange({ key: toggled(keyColumns, name, on) })}
                />
              </td>
              <td className="truncate font-medium" title={name}>
                {name} {skipped && <Badge warning>Skipped below</Badge>}{' '}
                {isKey && keyColumns.length > 1 && <Badge>Key {keyColumns.indexOf(name) + 1}</Badge>}
              </td>
              <td className="truncate text-soft" title={type}>
                {type}
              </td>
              <td>
                <TargetField
                  label={`Target column of ${name}`}
                  choices={choices}
                  value={target === null ? DROPPED : (target ?? '')}
                  onChange={(to) => map(name, to)}
                />
              </td>
              <td className="truncate text-soft">
                {target === undefined ? (
                  <Badge warning>Schema difference</Badge>
                ) : (
                  columns.target.find((column) => column.name === target)?.type
                )}
              </td>
            </tr>
          );
        })}
        {columns.target
          .filter(({ name }) => !used.has(name))
          .map(({ name, type }) => (
            <tr key={name} className="text-soft">
              <td colSpan={compare ? 2 : 1} />
              <td colSpan={2} className="font-sans">
                Only on the target
              </td>
              <td className="truncate pl-6!">{name}</td>
              <td className="truncate">{type}</td>
            </tr>
          ))}
      </tbody>
    </table>
  );
}
