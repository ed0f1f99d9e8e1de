import type { ReactNode } from 'react';
import { NULL, text, type Value } from '@/lib/core/values/value';
import { ValueText } from '../diff-grid/value-text';

const toValue = (cell: string | null): Value => (cell === null ? NULL : text(cell));

/** A result's value, drawn as the Validator draws it. `against` is the value that it differs from. */
export function CellText({ value, against }: { value: string | null; against?: string | null }): ReactNode {
  return <ValueText value={toValue(value)} against={against === undefined ? undefined : toValue(against)} />;
}
