'use client';

import type { ReactNode } from 'react';
import {
  type FieldFunction,
  fieldFunctionLabels,
  type FieldFunctionType,
  unpredictableTypes,
} from '@/lib/core/entity/field-functions';
import { ungrouped } from '@/lib/core/typed-number';
import { type Choice, choicesOf, SelectField, TextField } from '../ui/fields';
import { RowList } from '../ui/row-list';
import type { EditorProps } from './filter-editor';

export interface FunctionDraft {
  column: string;
  type: FieldFunctionType;
  argument: string;
}

function argumentOf(type: FieldFunctionType): 'pattern' | 'value' | undefined {
  return type === 'Date2Str' || type === 'Str2Date'
    ? 'pattern'
    : type.startsWith('Static')
      ? 'value'
      : undefined;
}

export function toFunctionDrafts(functions: Record<string, FieldFunction>): FunctionDraft[] {
  return Object.entries(functions).map(([column, definition]) => {
    const name = argumentOf(definition.type);
    return {
      column,
      type: definition.type,
      argument: name ? String((definition as Record<string, unknown>)[name]) : '',
    };
  });
}

export function toFieldFunctions(drafts: FunctionDraft[]): object {
  return Object.fromEntries(
    drafts.map(({ column, type, argument }) => {
      const name = argumentOf(type);
      const numeric = name === 'value' && type !== 'StaticStr';
      const text = numeric ? ungrouped(argument, { fractions: !/Short|Int|Long/.test(type) }) : argument;
      return [column, name ? { type, [name]: text } : { type }];
    }),
  );
}

export function FunctionsEditor({ columns, value, onChange, errors }: EditorProps<FunctionDraft>): ReactNode {
  const free = (own?: string): string[] =>
    columns.filter((name) => name === own || value.every(({ column }) => column !== name));
  const blank: FunctionDraft = { column: free().at(-1) ?? '', type: 'Date2Str', argument: '' };
  const types = Object.entries(fieldFunctionLabels) as unknown as Choice<FieldFunctionType>[];
  return (
    <RowList
      noun="function"
      rows={value}
      blank={blank}
      empty="The pipeline copies every value unchanged."
      onChange={onChange}
    >
      {({ column, type, argument }, change, index) => {
        const name = argumentOf(type);
        return (
          <>
            <SelectField
              bare
              mono
              label={`Target column of function ${index + 1}`}
              className="w-56"
              choices={choicesOf(free(column))}
              value={column}
              onChange={(to) => change({ column: to })}
            />
            <SelectField
              bare
              label={`Type of function ${index + 1}`}
              className="w-56"
              choices={types}
              value={type}
              onChange={(to) => change({ type: to })}
            />
            <div className="flex-1">
              {name && (
                <TextField
                  bare
                  mono
                  label={`${name === 'pattern' ? 'Pattern' : 'Value'} of function ${index + 1}`}
                  placeholder={name === 'pattern' ? 'dd/MM/yyyy' : 'Value'}
                  error={errors[`fieldFunctions.${column}.${name}`]}
                  value={argument}
                  onChange={(to) => change({ argument: to })}
                />
              )}
              {unpredictableTypes.some((one) => one === type) && (
                <p className="leading-8 text-soft">Cannot be replayed, so runs leave the column out.</p>
              )}
            </div>
          </>
        );
      }}
    </RowList>
  );
}
