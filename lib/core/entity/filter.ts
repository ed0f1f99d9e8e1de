import { z } from 'zod';
import { exactNumber } from './field-functions';

export const filterOperations = [
  'Equal',
  'NotEqual',
  'Greater',
  'GreaterThan',
  'GreaterEqual',
  'GreaterThanOrEqual',
  'Less',
  'LessThan',
  'LessEqual',
  'LessThanOrEqual',
  'Before',
  'After',
  'Contains',
  'NotContains',
  'StartsWith',
  'EndsWith',
  'Regex',
  'In',
  'NotIn',
  'IsNull',
  'IsNotNull',
] as const;

export type FilterOperation = (typeof filterOperations)[number];

export function operandsOf(operation: FilterOperation): 'none' | 'one' | 'list' {
  if (operation === 'IsNull' || operation === 'IsNotNull') return 'none';
  return operation === 'In' || operation === 'NotIn' ? 'list' : 'one';
}

const operand = z.union([z.string().max(2000), exactNumber, z.boolean()]);

const clauseSchema = z
  .strictObject({
    column: z.string().min(1, 'must name a column'),
    operation: z.enum(filterOperations),
    value: z.union([operand, z.array(operand).max(1000)]).nullish(),
  })
  .superRefine(({ operation, value }, context) => {
    const complain = (message: string): void =>
      context.addIssue({ code: 'custom', path: ['value'], message });
    if (operandsOf(operation) === 'none') return;
    if (value === undefined || value === null) complain(`is required for ${operation}`);
    else if (Array.isArray(value) && operandsOf(operation) === 'one')
      complain(`must be a single value for ${operation}`);
  });

export const filterSchema = z
  .strictObject({ clauses: z.array(clauseSchema).max(100) })
  .meta({ id: 'EntityFilter' });

/** Which source rows the pipeline writes: those that meet every clause. */
export type EntityFilter = z.infer<typeof filterSchema>;
export type FilterClause = EntityFilter['clauses'][number];
