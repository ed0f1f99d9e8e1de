/** What the databases that have LIKE and regular expressions share. */
import { NUMERAL } from '../../../core/rules/operands';
import type { Column } from '../../../core/table';

const MONTH_DAY = '(0[1-9]|1[0-2])-(0[1-9]|1[0-9]|2[0-8])|(0[13-9]|1[0-2])-(29|30)|(0[13578]|1[02])-31';
const FOURTH = '0[48]|[2468][048]|[13579][26]';
const DAY = `[0-9]{4}-(${MONTH_DAY})|([0-9]{2}(${FOURTH})|(00|${FOURTH})00)-02-29`;

export const MOMENT_PATTERN = `^(${DAY}) ([01][0-9]|2[0-3]):[0-5][0-9]:[0-5][0-9][.][0-9]{9}$`;
/** The lookahead stands for `$`, which some engines also match before a final line break. */
export const NUMERAL_PATTERN = `^${NUMERAL}(?![^0-9]|[0-9])`;

export function likePattern(pieces: readonly string[]): string {
  return pieces.map((piece) => piece.replace(/[!%_]/g, '!$&')).join('%');
}

export const LIKE_ESCAPE = "ESCAPE '!'";

export function isExactNumber({ type }: Column): boolean {
  return type.kind === 'integer' || type.kind === 'decimal';
}

/** Whether a column's own type is the one that a comparison asks for. */
export function holdsMoments({ type }: Column, wanted: string): boolean {
  if (type.kind === 'time') return wanted === 'time' && !type.zoned;
  return type.kind === 'timestamp' ? wanted === 'date_time' : type.kind === 'date' && wanted === 'date';
}
