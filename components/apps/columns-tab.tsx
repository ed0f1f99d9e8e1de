'use client';

import { type ReactNode, useState } from 'react';
import { saveDataset } from '@/app/actions/apps';
import type { Dataset } from '@/lib/core/apps/definition';
import type { DatasetColumn } from '@/lib/core/apps/views';
import { checkLabels, offeredChecks } from '@/lib/core/rules/checks';
import { type DataType, dataTypeLabels } from '@/lib/core/rules/data-types';
import type { Versioned } from '@/lib/core/version';
import type { Page } from '@/lib/core/views';
import { type Choice, SelectField, Tick } from '../ui/fields';
import { Note } from '../ui/note';
import { Loading } from '../ui/states';
import { Table } from '../ui/table';
import { toggled } from '../ui/toggled';
import { useRead } from '../ui/use-read';
import { useSave } from '../ui/use-save';

interface Props {
  dataset: Versioned<Dataset>;
  /** Its rows are given ids, as those of an upload are. */
  ownIds: boolean;
}

export function ColumnsTab({ dataset, ownIds }: Props): ReactNode {
  const { data, error, refetch } = useRead<Page<DatasetColumn>>(`/api/datasets/${dataset.id}/columns`);
  // A change builds on the last one saved, which reaches `dataset` only when the page has refreshed.
  const [{ id, key, columnTypes }, setSaved] = useState(dataset);
  const { submit, busy, message } = useSave(dataset, saveDataset, (saved) => {
    setSaved(saved);
    void refetch();
  });
  if (!data)
    return error ? <Note kind="error">{error.message}</Note> : <Loading>Reading the columns…</Loading>;
  return (
    <div className="grid gap-3">
      <Note kind="info">
        A type decides which checks are offered; saved checks keep running when it changes.{' '}
        {ownIds
          ? 'To change how the file is read, import it again.'
          : 'Tick columns as the row id only where the table has no key of its own, as with a view. Together they must tell its rows apart.'}
      </Note>
      <Note kind="error">{message}</Note>
      <Table
        card
        aria-label="Columns"
        aria-busy={busy}
        className="table-fixed [&_td]:py-1 [&_td]:wrap-anywhere"
        columns={{
          Column: 'w-1/6',
          'In the database': 'w-1/6',
          Type: 'w-44',
          ...(!ownIds && { 'Row id': 'w-20' }),
          'Checks on offer': '',
        }}
      >
        {data.items.map(({ name, nativeType, type }) => (
          <tr key={name}>
            <td className="font-mono text-xs">{name}</td>
            <td className="font-mono text-xs text-soft">{nativeType}</td>
            <td>
              <SelectField
                bare
                label={`Type of ${name}`}
                choices={Object.entries(dataTypeLabels) as Choice<DataType>[]}
                value={type}
                onChange={(to) => submit({ id, columnTypes: { ...columnTypes, [name]: to } })}
              />
            </td>
            {!ownIds && (
              <td>
                <Tick
                  bare
                  label={`${name} is part of the row id`}
                  checked={key.includes(name)}
                  onChange={(on) => submit({ id, key: toggled(key, name, on) })}
                />
              </td>
            )}
            <td className="text-xs text-soft">
              {offeredChecks(type)
                .map((check) => checkLabels[check])
                .join(', ')}
            </td>
          </tr>
        ))}
      </Table>
    </div>
  );
}
