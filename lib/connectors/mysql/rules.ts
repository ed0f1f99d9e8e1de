import type { Column } from '../../core/table';
import type { RuleDialect } from '../querying';
import type { Dialect } from '../shared/dialect';
import {
  holdsMoments,
  isExactNumber,
  LIKE_ESCAPE,
  likePattern,
  MOMENT_PATTERN,
  NUMERAL_PATTERN,
} from '../shared/rules/server-sql';
import { quoteText } from './dialect';
import { exactText, type Flavour } from './flavour';

const trimEnd = (text: string, character: string): string =>
  `TRIM(TRAILING ${quoteText(character)} FROM ${text})`;

export function createRules(flavour: Flavour, dialect: Dialect): RuleDialect {
  const exact = (sql: string): string => `(${exactText(flavour, sql)})`;

  function shown(column: Column, ref: string): string {
    const { kind } = column.type;
    if (kind === 'binary') return exact(`CONCAT(${quoteText('\\x')}, LOWER(HEX(${ref})))`);
    return exact(kind === 'float' ? ref : dialect.select({ column }, ref));
  }

  function text(column: Column, ref: string): string {
    const { type } = column;
    const places = 'scale' in type ? type.scale : 'precision' in type ? type.precision : 0;
    return places ? trimEnd(trimEnd(shown(column, ref), '0'), '.') : shown(column, ref);
  }

  return {
    base: dialect,
    comment: /(?:#|--(?![^\0- ]))[^\n]*|\/\*[^]*?\*\//y,
    // SQL is checked before the server is reached, so this holds MariaDB's too.
    actingFunctions: /^(?:GET_LOCK|NEXTVAL|SETVAL|SPIDER_\w+)$/,
    tableName: ({ text }) => text,
    innerWithIsBlind: flavour.innerWithIsBlind,
    sortsWholeForTies: true,
    materialized: '',
    hashJoin: 'STRAIGHT_JOIN',
    literal: quoteText,
    exact,
    concat: (texts) => `CONCAT(${texts.join(', ')})`,
    trimEnd,
    shown,
    text,
    integerText: exact,
    matches: (text, pieces) => `${text} LIKE ${quoteText(likePattern(pieces))} ${LIKE_ESCAPE}`,
    searches: (text, needle) => `LOCATE(LOWER(${exact(quoteText(needle))}), LOWER(${text})) > 0`,
    isMoment: (text) => `${text} REGEXP '${MOMENT_PATTERN}'`,

    compareNumber(column, ref, operator, numeral) {
      const { type } = column;
      // A year would read 26 as 2026.
      if (isExactNumber(column)) return `${dialect.select({ column }, ref)} ${operator} ${numeral}`;
      if (type.kind === 'float')
        return `${ref} ${operator} CAST(${numeral}e0 AS ${type.bits === 32 ? 'FLOAT' : 'DOUBLE'})`;
      const cell = `TRIM(${text(column, ref)})`;
      return `CASE WHEN ${cell} REGEXP '${NUMERAL_PATTERN}' THEN CAST(${cell} AS DECIMAL(65, 30)) ${operator} ${numeral} END`;
    },

    /** A column can hold zero dates, 30 February, and times that are no time of day. */
    compareMoment(column, ref, type, operator, moment) {
      if (!holdsMoments(column, type)) return undefined;
      const real =
        type === 'time'
          ? `${ref} >= TIME '00:00:00' AND ${ref} < TIME '24:00:00'`
          : `DAYOFMONTH(${ref}) BETWEEN 1 AND DAYOFMONTH(LAST_DAY(${ref}))`;
      return `${real} AND ${ref} ${operator} CAST(${quoteText(moment)} AS ${type === 'time' ? 'TIME' : 'DATETIME'}(6))`;
    },

    identity: (column, ref) =>
      isExactNumber(column) || ['float', 'date', 'timestamp', 'uuid'].includes(column.type.kind)
        ? ref
        : undefined,
    joinable: (a, b) =>
      (isExactNumber(a) && isExactNumber(b)) ||
      (a.storage.collation === b.storage.collation &&
        [a, b].every(({ storage }) => /char$|text$/.test(storage.base ?? ''))) ||
      (a.type.kind === b.type.kind && ['binary', 'date', 'timestamp', 'uuid'].includes(a.type.kind)),
  };
}
