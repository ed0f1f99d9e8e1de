'use client';

import type { ReactNode } from 'react';
import type { Dataset } from '@/lib/core/apps/definition';
import type { DatasetColumn } from '@/lib/core/apps/views';
import {
  checkLabels,
  type ColumnCheck,
  isComparison,
  isPattern,
  offeredChecks,
} from '@/lib/core/rules/checks';
import type { DataType } from '@/lib/core/rules/data-types';
import { exampleValue, readOperand } from '@/lib/core/rules/operands';
import { type Check, columnsOf } from '@/lib/core/rules/rule';
import type { Page } from '@/lib/core/views';
import { type Choice, choicesOf, SelectField, TextField, Ticks } from '../ui/fields';
import { useRead } from '../ui/use-read';

export interface RuleContext {
  /** Those that the author may read. */
  columns: DatasetColumn[];
  datasets: Dataset[];
}

interface Props {
  check: Check;
  context: RuleContext;
  onChange: (check: Check) => void;
}

export function blankCheck({ columns }: RuleContext, column = columns[0]?.name): Check {
  return { checkType: 'required', column };
}

function ValueField({ check, type, onChange }: Omit<Props, 'context'> & { type: DataType }): ReactNode {
  const { checkType } = check;
  const value = check.parameter ?? '';
  const operand = isComparison(checkType)
    ? readOperand(checkType, value, type, check.savedAs ?? undefined)
    : undefined;
  const read =
    typeof operand === 'object' && operand.value !== value ? `Saved as ${operand.value}` : undefined;
  return (
    <TextField
      mono
      label="Value"
      className="col-span-2"
      value={value}
      placeholder={operand && type !== 'select' ? exampleValue(type) : undefined}
      hint={checkType === 'matches_pattern' ? '% stands for any text. Case matters.' : read}
      error={operand === 'operand_type_mismatch' ? `Type ${exampleValue(type)}.` : undefined}
      onChange={(parameter) => onChange({ ...check, parameter })}
    />
  );
}

function ReferenceFields({ check, context, onChange }: Props): ReactNode {
  const reference = check.reference ?? { dataset: '', column: '' };
  const dataset = context.datasets.find(({ technicalId }) => technicalId === reference.dataset);
  const { data, error } = useRead<Page<DatasetColumn>>(
    dataset ? `/api/datasets/${dataset.id}/columns` : null,
  );
  const choose = (names: string[]): Choice[] => [['', 'Choose…'], ...choicesOf(names)];
  return (
    <>
      <SelectField
        label="In dataset"
        choices={choose(context.datasets.map(({ technicalId }) => technicalId))}
        value={reference.dataset}
        onChange={(name) => onChange({ ...check, reference: { dataset: name, column: '' } })}
      />
      <SelectField
        label="In column"
        error={error?.message}
        choices={choose(data?.items.flatMap(({ name, masked }) => (masked ? [] : [name])) ?? [])}
        value={reference.column}
        onChange={(column) => onChange({ ...check, reference: { ...reference, column } })}
      />
    </>
  );
}

function TogetherFields({ check, context, onChange }: Props): ReactNode {
  const [first, ...others] = columnsOf(check);
  // A chosen column that has since gone stays on show, so that it can be unticked.
  const offered = context.columns.filter(({ name, type }) => name !== first && type !== 'attachment');
  return (
    <fieldset className="col-span-2 min-w-0">
      <legend className="mb-1 font-medium">Together with</legend>
      <div className="flex max-h-24 flex-wrap gap-x-4 gap-y-1 overflow-y-auto py-1">
        <Ticks
          choices={choicesOf([...new Set([...offered.map(({ name }) => name), ...others])])}
          value={others}
          onChange={(columns) => onChange({ ...check, column: first, columns })}
        />
      </div>
    </fieldset>
  );
}

/** One check: its column, the checks that the column's type offers, and what that check needs. */
export function CheckFields({ check, context, onChange }: Props): ReactNode {
  const { checkType } = check;
  const [column = ''] = columnsOf(check);
  const typeOf = (name: string): DataType => context.columns.find((own) => own.name === name)?.type ?? 'text';
  // A check that was saved under another type stays on show.
  const offered = [...new Set([...offeredChecks(typeOf(column)), checkType])];
  const valued = (type: ColumnCheck): boolean => isComparison(type) || isPattern(type);
  return (
    <div className="grid min-w-0 flex-1 grid-cols-4 items-start gap-2">
      <SelectField
        label="Column"
        choices={choicesOf(context.columns.map(({ name }) => name))}
        value={column}
        onChange={(name) =>
          onChange(
            offeredChecks(typeOf(name)).includes(checkType)
              ? { ...check, column: name, columns: null, savedAs: null }
              : blankCheck(context, name),
          )
        }
      />
      <SelectField
        label="Check"
        choices={offered.map((type) => [type, checkLabels[type]] as const)}
        value={checkType}
        onChange={(type) =>
          onChange({ checkType: type, column, parameter: valued(type) ? check.parameter : null })
        }
      />
      {valued(checkType) && <ValueField {...{ check, onChange }} type={typeOf(column)} />}
      {checkType === 'exists_in' && <ReferenceFields {...{ check, context, onChange }} />}
      {checkType === 'unique' && <TogetherFields {...{ check, context, onChange }} />}
    </div>
  );
}
