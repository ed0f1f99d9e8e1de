'use client';

import type { ReactNode } from 'react';
import type { FieldErrors } from '@/lib/core/errors';
import type { Step } from '@/lib/core/scheduler/action';
import { capitalize } from '@/lib/core/wording';
import { SelectField } from '../ui/fields';
import { RowList } from '../ui/row-list';
import { ActionForm } from './action-form';
import { blankAction, type Targets } from './targets';

const MODES = [
  ['async', 'Async: the next event starts at once'],
  ['sync', 'Sync: the next event waits, and does not start if this one fails'],
] as const;

export function blankStep(targets: Targets): Step {
  return { ...blankAction('entity_validate', targets), execution_mode: 'async' };
}

interface Props {
  /** The request's field that holds the list, which its errors are named by. */
  field: string;
  noun: string;
  empty: string;
  steps: Step[];
  targets: Targets;
  errors: FieldErrors;
  onChange: (steps: Step[]) => void;
}

export function StepList({ field, noun, empty, steps, targets, errors, onChange }: Props): ReactNode {
  const errorsOf = (prefix: string): FieldErrors =>
    Object.fromEntries(
      Object.entries(errors).flatMap(([path, error]) =>
        path.startsWith(prefix) ? [[path.slice(prefix.length), error]] : [],
      ),
    );
  return (
    <RowList {...{ noun, empty, onChange }} rows={steps} blank={blankStep(targets)}>
      {(step, change, index) => (
        <div
          role="group"
          aria-label={`${capitalize(noun)} ${index + 1}`}
          className="card grid min-w-0 flex-1 gap-3 p-3"
        >
          <ActionForm
            action={step}
            targets={targets}
            errors={errorsOf(`${field}.${index}.`)}
            onChange={(action) =>
              onChange(steps.with(index, { ...action, execution_mode: step.execution_mode }))
            }
          />
          <SelectField
            label="Execution mode"
            choices={MODES}
            value={step.execution_mode}
            onChange={(execution_mode) => change({ execution_mode })}
          />
        </div>
      )}
    </RowList>
  );
}
