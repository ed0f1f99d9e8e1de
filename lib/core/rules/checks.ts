import { keysOf } from '../keys-of';
import { type DataType, isFreeText, isMoment, isNumeric } from './data-types';

export const checkLabels = {
  required: 'Required',
  unique: 'Unique',
  exists_in: 'Exists in',
  equals: 'Equals',
  not_equals: 'Does not equal',
  greater_than: 'Greater than',
  greater_or_equal: 'Greater than or equal',
  less_than: 'Less than',
  less_or_equal: 'Less than or equal',
  contains: 'Contains',
  not_contains: 'Does not contain',
  starts_with: 'Starts with',
  ends_with: 'Ends with',
  matches_pattern: 'Matches pattern',
  condition_tree: 'Condition tree',
} as const;

export type CheckType = keyof typeof checkLabels;
export type ColumnCheck = Exclude<CheckType, 'condition_tree'>;
export const checkTypes = keysOf(checkLabels);
export const columnChecks = checkTypes.filter((type) => type !== 'condition_tree');

export const operators = {
  equals: '=',
  not_equals: '<>',
  greater_than: '>',
  greater_or_equal: '>=',
  less_than: '<',
  less_or_equal: '<=',
} as const;

export type Comparison = keyof typeof operators;
export type Operator = (typeof operators)[Comparison];

/** Each pattern check as the pieces that a text must consist of, with any text between them. */
export const patterns = {
  contains: (text: string): string[] => ['', text, ''],
  not_contains: (text: string): string[] => ['', text, ''],
  starts_with: (text: string): string[] => [text, ''],
  ends_with: (text: string): string[] => ['', text],
  matches_pattern: (text: string): string[] => text.split(/%+/),
};

export function isComparison(check: string): check is Comparison {
  return Object.hasOwn(operators, check);
}

export function isPattern(check: string): check is keyof typeof patterns {
  return Object.hasOwn(patterns, check);
}

export function isEquality(check: string): boolean {
  return check === 'equals' || check === 'not_equals';
}

function isOffered(check: ColumnCheck, type: DataType): boolean {
  const ordered = isNumeric(type) || isMoment(type);
  if (check === 'required') return true;
  if (isPattern(check)) return isFreeText(type);
  if (isEquality(check)) return ordered || type === 'yes_no' || type === 'select';
  if (isComparison(check)) return ordered;
  return ordered || isFreeText(type) || type === 'select';
}

/** What the editor offers to add. A saved check runs whether or not it is still on offer. */
export function offeredChecks(type: DataType): ColumnCheck[] {
  return columnChecks.filter((check) => isOffered(check, type));
}

export const skipReasons = {
  operand_type_mismatch: 'Its value is not one that the column could hold.',
  missing_operand: 'It lacks a column, a value or a reference.',
  unknown_column: 'It names a column that does not exist.',
  unknown_dataset: 'It names a dataset that does not exist.',
  empty_group: 'One of its groups is empty.',
  unsupported_check: "The column's values cannot be compared that way.",
  withheld_by_policy: 'It reads data that the access policy hides from your role.',
  overflow: 'The app has more rules than it can run.',
} as const;

export type SkipReason = keyof typeof skipReasons;
