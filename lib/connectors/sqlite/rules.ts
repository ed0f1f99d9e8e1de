/** A cell of any column may be of any storage class, so each expression asks the cell and not the column. */
import type { Operator } from '../../core/rules/checks';
import type { Column } from '../../core/table';
import type { RuleDialect } from '../querying';
import { dialect } from './dialect';

const literal = (text: string): string => `'${text.replaceAll("'", "''")}'`;

/** A CASE also sheds the column's own collation. */
function shown(_: Column, ref: string, real = ''): string {
  return `CASE typeof(${ref}) WHEN 'blob' THEN '\\x' || lower(hex(${ref}))${real} ELSE CAST(${ref} AS TEXT) END`;
}

function text(column: Column, ref: string): string {
  if (column.storage.rowid) return `CAST(${ref} AS TEXT)`;
  const whole = `CAST(${ref} AS INTEGER)`;
  const real = ` WHEN 'real' THEN CAST(iif(${ref} = ${whole}, ${whole}, ${ref}) AS TEXT)`;
  return shown(column, ref, column.type.kind === 'text' ? '' : real);
}

const WHOLE_DIGITS = 35;
const FRACTION_DIGITS = 30;
/** A double holds this many digits exactly. */
const EXACT_DIGITS = 15;

/** There is no exact decimal, so numerals are compared digit by digit, aligned at the point. */
function compareDigits(cell: string, operator: Operator, numeral: string): string {
  const digits = `ltrim(${cell}, '+-')`;
  const point = `instr(${digits} || '.', '.')`;
  const isNumeral = [
    `${cell} GLOB '*[0-9]*'`,
    `${digits} NOT GLOB '*[^0-9.]*'`,
    `${cell} NOT GLOB '?*[+-]*'`,
    `${cell} NOT GLOB '*.*.*'`,
    `${point} <= ${WHOLE_DIGITS + 1}`,
    `length(${digits}) - ${point} <= ${FRACTION_DIGITS}`,
  ].join(' AND ');
  const size = `substr('${'0'.repeat(WHOLE_DIGITS)}' || substr(${digits}, 1, ${point} - 1), -${WHOLE_DIGITS}) || rtrim(substr(${digits}, ${point} + 1), '0')`;
  const [whole = '', fraction = ''] = numeral.replace('-', '').split('.');
  const wanted = `'${whole.padStart(WHOLE_DIGITS, '0')}${fraction}'`;
  const [ifNegative, otherwise] = numeral.startsWith('-')
    ? [`${wanted} ${operator} ${size}`, `1 ${operator} 0`]
    : [`0 ${operator} 1`, `${size} ${operator} ${wanted}`];
  return `${isNumeral} AND iif(${cell} GLOB '-*[1-9]*', ${ifNegative}, ${otherwise})`;
}

const MOMENT_SHAPE = '9999-99-99 99:59:59.999999999'.replace(/\d/g, '[0-$&]');

export const rules: RuleDialect = {
  base: dialect,
  comment: /--[^\n]*|\/\*[^]*?\*\//y,
  tableName: ({ text }) => text.replace(/[A-Z]/g, (letter) => letter.toLowerCase()),
  materialized: 'MATERIALIZED ',
  literal,
  concat: (texts) => `(${texts.join(' || ')})`,
  trimEnd: (text, character) => `rtrim(${text}, ${literal(character)})`,
  shown: (column, ref) => shown(column, ref),
  text,
  integerText: (integer) => `CAST(${integer} AS TEXT)`,
  matches: (text, pieces) =>
    `${text} GLOB ${literal(pieces.map((piece) => piece.replace(/[*?[]/g, '[$&]')).join('*'))}`,
  searches: (text, needle) => `instr(lower(${text}), lower(${literal(needle)})) > 0`,
  isMoment: (text) =>
    `${text} GLOB '${MOMENT_SHAPE}' AND datetime(substr(${text}, 1, 19), '+0 days') = substr(${text}, 1, 19)`,

  compareNumber(_, ref, operator, numeral) {
    const digits = compareDigits(`trim(${ref})`, operator, numeral);
    const direct = `${ref} ${operator} ${numeral}`;
    return `CASE typeof(${ref}) WHEN 'real' THEN ${direct} WHEN 'integer' THEN ${numeral.length <= EXACT_DIGITS ? direct : digits} WHEN 'text' THEN ${digits} END`;
  },

  identity: (_, ref) => `${ref} COLLATE BINARY`,
  joinable: (a, b) => a === b || (a.type.kind === b.type.kind && ['integer', 'text'].includes(a.type.kind)),
};
