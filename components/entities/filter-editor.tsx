'use client';

import type { ReactNode } from 'react';
import { type EntityFilter, type FilterOperation, operandsOf } from '@/lib/core/entity/filter';
import type { FieldErrors } from '@/lib/core/errors';
import { ungrouped } from '@/lib/core/typed-number';
import type { EntityColumns } from '@/lib/core/views';
import { type Choice, choicesOf, SelectField, TextField } from '../ui/fields';
import { RowList } from '../ui/row-list';

export interface ClauseDraft {
  column: string;
  operation: FilterOperation;
  text: string;
  /** A stored list, kept until its text is edited, because a member may itself hold a comma. */
  list?: EntityFilter['clauses'][number]['value'];
}

const OPERATIONS: Choice<FilterOperation>[] = [
  ['Equal', 'equals'],
  ['NotEqual', 'does not equal'],
  ['GreaterThan', 'is greater than'],
  ['GreaterThanOrEqual', 'is at least'],
  ['LessThan', 'is less than'],
  ['LessThanOrEqual', 'is at most'],
  ['Before', 'is before'],
  ['After', 'is after'],
  ['Contains', 'contains'],
  ['NotContains', 'does not contain'],
  ['StartsWith', 'starts with'],
  ['EndsWith', 'ends with'],
  ['Regex', 'matches the pattern'],
  ['In', 'is one of'],
  ['NotIn', 'is none of'],
  ['IsNull', 'is NULL'],
  ['IsNotNull', 'is not NULL'],
];

export function toClauseDrafts(filter: EntityFilter | null): ClauseDraft[] {
  return (filter?.clauses ?? []).map(({ column, operation, value }) =>
    Array.isArray(value)
      ? { column, operation, text: value.join(', '), list: value }
      : { column, operation, text: String(value ?? '') },
  );
}

export function toFilter(drafts: ClauseDraft[], columns: EntityColumns['source'] = []): EntityFilter {
  return {
    clauses: drafts.map(({ column, operation, text, list }) => {
      const operands = operandsOf(operation);
      const kind = columns.find(({ name }) => name === column)?.kind ?? '';
      const numeric = ['integer', 'decimal', 'float'].includes(kind) && /Equal|Than/.test(operation);
      const value = numeric ? ungrouped(text, { fractions: kind !== 'integer' }) : text;
      return operands === 'none'
        ? { column, operation }
        : { column, operation, value: operands === 'list' ? (list ?? text) : value };
    }),
  };
}

export interface EditorProps<Draft> {
  columns: string[];
  value: Draft[];
  onChange: (drafts: Draft[]) => void;
  errors: FieldErrors;
}

export function FilterEditor({ columns, value, onChange, errors }: EditorProps<ClauseDraft>): ReactNode {
  const blank: ClauseDraft = { column: columns[0] ?? '', operation: 'Equal', text: '' };
  return (
    <RowList
      noun="clause"
      rows={value}
      blank={blank}
      empty="The pipeline writes every source row."
      onChange={onChange}
    >
      {(clause, change, index) => (
        <>
          <SelectField
            bare
            mono
            label={`Column of clause ${index + 1}`}
            className="w-56"
            choices={choicesOf(columns)}
            value={clause.column}
            onChange={(column) => change({ column })}
          />
          <SelectField
            bare
            label={`Test of clause ${index + 1}`}
            className="w-56"
            choices={OPERATIONS}
            value={clause.operation}
            onChange={(operation) => change({ operation })}
          />
          <div className="flex-1">
            {operandsOf(clause.operation) !== 'none' && (
              <TextField
                bare
                mono
                label={`Value of clause ${index + 1}`}
                placeholder={
                  operandsOf(clause.operation) === 'list' ? 'PAID, SHIPPED' : 'Value, without quotes'
                }
                error={errors[`filter.clauses.${index}.value`]}
                value={clause.text}
                onChange={(text) => change({ text, list: undefined })}
              />
            )}
          </div>
        </>
      )}
    </RowList>
  );
}
