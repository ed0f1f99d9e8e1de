'use client';

import { RotateCcw } from 'lucide-react';
import type { ReactNode } from 'react';
import type { UseQueryResult } from '@tanstack/react-query';
import type { EntityColumns, EntityView } from '@/lib/core/views';
import { MappingTable } from '../entities/mapping-table';
import { Button } from '../ui/button';
import { Group, Tick } from '../ui/fields';
import { Note } from '../ui/note';
import { Loading } from '../ui/states';
import { EpochUnits } from './epoch-units';
import { hintOf, OptionControl, type TabProps } from './option-control';
import type { OptionDrafts } from './run-draft';

export function ColumnsTab({
  entity,
  described,
  ...tab
}: TabProps & { entity: EntityView; described: UseQueryResult<EntityColumns> }): ReactNode {
  const { change } = tab.draft;
  const mode = String(tab.options.stringMode);
  const [trims, ignoresCase] = [mode.includes('TRIM'), mode.includes('IGNORE_CASE')];
  const setText = (trim: boolean, ignoreCase: boolean): void =>
    tab.setOptions({
      stringMode: [trim && 'TRIM', ignoreCase && 'IGNORE_CASE'].filter(Boolean).join('_') || 'EXACT',
    });

  return (
    <>
      <div>
        <div className="mb-1 flex items-center justify-between">
          <p className="text-soft">The key, the columns and the mapping apply to this validation only.</p>
          <Button
            look="quiet"
            icon={RotateCcw}
            onClick={() => change({ key: null, columns: null, mapping: entity.columnMapping })}
          >
            Reset to pipeline mapping
          </Button>
        </div>
        <Note kind="error">{described.error?.message}</Note>
        {described.data ? (
          <Columns entity={entity} columns={described.data} {...tab} />
        ) : (
          !described.error && <Loading>Reading the columns</Loading>
        )}
      </div>
      <Group title="Text, outside the key" className="grid-cols-2">
        <Tick
          label="Ignore letter case"
          hint={hintOf('stringMode', tab, 'Hides "oak" against "Oak".')}
          checked={ignoresCase}
          onChange={(on) => setText(trims, on)}
        />
        <Tick
          label="Trim surrounding whitespace"
          hint={hintOf('stringMode', tab, 'Hides " oak" against "oak".')}
          checked={trims}
          onChange={(on) => setText(on, ignoresCase)}
        />
      </Group>
      <div className="grid grid-cols-2 gap-x-5">
        <OptionControl name="timestampMode" {...tab} />
      </div>
      {described.data && <EpochUnits columns={described.data} {...tab} />}
      <Group title="Binary columns and the key" className="grid-cols-2">
        <OptionControl name="skipLobColumns" {...tab} />
        <OptionControl name="skipByteArrayColumns" {...tab} />
        <OptionControl name="validateKeyUniqueness" {...tab} />
      </Group>
    </>
  );
}

function Columns({
  entity,
  columns,
  options,
  draft: { values, change },
}: TabProps & { entity: EntityView; columns: EntityColumns }): ReactNode {
  const sources = columns.source.map(({ name }) => name);
  // A column that only a field function writes has no row here, and stays in the comparison.
  const computed = Object.keys(entity.fieldFunctions).filter(
    (name) =>
      !sources.includes(name) &&
      !Object.values(values.mapping).includes(name) &&
      columns.pairs.every(({ target }) => target !== name),
  );
  return (
    <div className="rounded-md border">
      <MappingTable
        columns={columns}
        keyColumns={values.key ?? columns.key}
        mapping={values.mapping}
        onChange={({ key, mapping = values.mapping }) =>
          change({ mapping, ...(key && { key: key.join() === columns.key.join() ? null : key }) })
        }
        compare={{
          isSkipped: (ends) => isSkipped(ends, options),
          excluded: sources.filter((name) => values.columns !== null && !values.columns.includes(name)),
          onChange: (excluded) =>
            change({
              columns:
                excluded.length === 0
                  ? null
                  : [...sources.filter((name) => !excluded.includes(name)), ...computed],
            }),
        }}
      />
    </div>
  );
}

/** Whether an option on this tab leaves a pair of columns out. */
function isSkipped(
  ends: EntityColumns['source'],
  { skipLobColumns, skipByteArrayColumns, timestampMode }: OptionDrafts,
): boolean {
  if (ends.some(({ kind }) => kind === 'uuid')) return false;
  return ends.some(({ kind, large }) => {
    if (large || kind === 'binary') return (large ? skipLobColumns : skipByteArrayColumns) === true;
    return timestampMode === 'IGNORE_DATETIME'
      ? ['date', 'time', 'timestamp'].includes(kind)
      : timestampMode === 'IGNORE_TIME' && kind === 'time';
  });
}
