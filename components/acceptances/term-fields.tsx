import type { ReactNode } from 'react';
import type { FieldErrors } from '@/lib/core/errors';
import { TextField } from '../ui/fields';

export interface Terms {
  reason: string;
  until: string | null;
}

export const NO_TERMS: Terms = { reason: '', until: null };

export function isTerm(field: string): boolean {
  return field in NO_TERMS;
}

interface Props {
  terms: Terms;
  fields: FieldErrors;
  onChange: (terms: Terms) => void;
}

export function TermFields({ terms, fields, onChange }: Props): ReactNode {
  // A day that is half typed has no value, and must not pass for "no end".
  const untilOf = ({ value, validity }: HTMLInputElement): string | null =>
    validity.badInput ? 'incomplete' : value || null;
  return (
    <>
      <TextField
        label="Reason"
        autoFocus
        error={fields.reason}
        value={terms.reason}
        onChange={(reason) => onChange({ ...terms, reason })}
      />
      <TextField
        label="Last day"
        type="date"
        className="w-64"
        hint="In UTC. Left blank, it does not expire."
        error={fields.until}
        value={terms.until === 'incomplete' ? '' : (terms.until ?? '')}
        onChange={(until) => onChange({ ...terms, until: until || null })}
        onKeyUp={({ currentTarget }) => onChange({ ...terms, until: untilOf(currentTarget) })}
      />
    </>
  );
}
