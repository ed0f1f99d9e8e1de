'use client';

import type { ReactNode } from 'react';
import { consentLabels } from '@/lib/core/reconcile/consents';
import type { RunSummary } from '@/lib/core/run/summary';
import { formatCount } from '@/lib/core/wording';
import type { Offer } from '../diff-grid/selection';
import { Group, TextField, Tick } from '../ui/fields';
import type { Draft } from '../ui/use-draft';

export interface Choices {
  scope: Offer['chosen'];
  /** Columns that updates leave alone. */
  leftOut: string[];
  deleteFilteredRows: boolean;
  writePredictedValues: boolean;
  allowCascade: boolean;
  allowMassDelete: boolean;
  allowReplicaTarget: boolean;
  /** The target table's name, typed to confirm a risky choice. */
  typed: string;
}

interface Props {
  run: RunSummary;
  draft: Draft<Choices>;
  has: { updates: boolean; deletes: boolean; extras: boolean; massDelete: boolean; replica: boolean };
}

/** Only the choices that bear on the selected rows are shown. */
export function ReconcileChoices({ run, draft: { values, change, bind }, has }: Props): ReactNode {
  const tick = (name: keyof typeof consentLabels & keyof Choices) => ({
    name,
    label: consentLabels[name],
    checked: values[name],
    onChange: (on: boolean) => change({ [name]: on }),
  });
  return (
    <>
      {has.updates && run.differencesByColumn.length > 1 && (
        <Group title="Columns that updates write" className="grid-cols-3 gap-y-1.5!">
          {run.differencesByColumn.map(({ column, count }) => (
            <Tick
              key={column}
              label={column}
              title={`Differs in ${formatCount(count)} of the run's rows`}
              className="font-mono text-xs leading-5 wrap-anywhere"
              checked={!values.leftOut.includes(column)}
              onChange={(on) =>
                change({
                  leftOut: on
                    ? values.leftOut.filter((other) => other !== column)
                    : [...values.leftOut, column],
                })
              }
            />
          ))}
        </Group>
      )}
      {run.transformsColumns && (
        <Tick hint="Without it, this table is not reconciled." {...tick('writePredictedValues')} />
      )}
      {has.extras && (
        <Tick hint="Without it, Extra in target rows are skipped." {...tick('deleteFilteredRows')} />
      )}
      {(has.deletes || has.updates) && (
        <Tick
          hint="Without it, a row is skipped if deleting or updating it could delete or change other rows. Undo cannot bring those rows back."
          {...tick('allowCascade')}
          {...(!has.deletes && { label: 'Allow updates that cascade' })}
        />
      )}
      {has.massDelete && (
        <Tick
          hint="These deletes are over half of the target's rows that the run read. Check that the source is complete."
          {...tick('allowMassDelete')}
        />
      )}
      {has.replica && (
        <Tick
          hint="Replication feeds this table. It can stop when it meets a row that was written here first."
          {...tick('allowReplicaTarget')}
        />
      )}
      {(values.allowCascade || values.allowMassDelete) && (
        <TextField mono label={`Type ${run.targetTable} to confirm`} {...bind('typed')} />
      )}
    </>
  );
}
