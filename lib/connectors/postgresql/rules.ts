import type { Column } from '../../core/table';
import type { RuleDialect } from '../querying';
import {
  holdsMoments,
  isExactNumber,
  LIKE_ESCAPE,
  likePattern,
  MOMENT_PATTERN,
  NUMERAL_PATTERN,
} from '../shared/rules/server-sql';
import { dialect, PLAIN_TEXT } from './dialect';
import { quoteText } from './quote-text';

const exact = (sql: string): string => `(${sql}::text COLLATE "C")`;

function shown(column: Column, ref: string): string {
  // A cast would add /32 to a host's address.
  if (column.storage.base === 'inet') return exact(`abbrev(${ref})`);
  return exact(isExactNumber(column) ? dialect.searched(column, ref) : ref);
}

function text(column: Column, ref: string): string {
  const { kind } = column.type;
  if (kind === 'decimal') return exact(`trim_scale(${dialect.searched(column, ref)})`);
  if (kind === 'array') return exact(`array_to_string(${ref}, ',')`);
  return kind === 'boolean' || kind === 'timestamp'
    ? exact(dialect.select({ column }, ref))
    : shown(column, ref);
}

function identity(column: Column, ref: string): string | undefined {
  const comparable =
    isExactNumber(column) || ['float', 'date', 'timestamp', 'uuid'].includes(column.type.kind);
  return comparable ? dialect.searched(column, ref) : undefined;
}

const INDEXED_TYPES = [...PLAIN_TEXT, 'citext', 'uuid', 'date', 'timestamp', 'timestamptz', 'bytea'];
const NUMBER_TYPES = ['int2', 'int4', 'int8', 'numeric'];

const ACTING_FUNCTIONS = [
  // These reach outside the transaction.
  'LO_(?:EXPORT|IMPORT)',
  'PG_(?:TERMINATE|CANCEL|RELOAD|ROTATE|PROMOTE|SWITCH|CREATE|DROP|COPY|BACKUP|LOGICAL|REPLICATION|WAL_REPLAY)\\w*',
  'PG_(?:STAT_RESET|STAT_STATEMENTS_RESET|FILE|ADVISORY|TRY_ADVISORY|START_BACKUP|STOP_BACKUP)\\w*',
  // These change pages in a way that no rollback undoes.
  'HEAP_FORCE_\\w+|BRIN_(?:DE)?SUMMARIZE_\\w+|GIN_CLEAN_PENDING_LIST|PG_TRUNCATE_VISIBILITY_MAP',
  // These run SQL that they are given as text.
  'DBLINK\\w*|(?:QUERY|CURSOR)_TO_XML\\w*|TS_STAT|TS_REWRITE|CROSSTAB\\d?|CONNECTBY|XPATH_TABLE',
];

export const rules: RuleDialect = {
  base: dialect,
  comment: /--[^\r\n]*|\/\*[^]*?\*\//y,
  actingFunctions: new RegExp(`^(?:${ACTING_FUNCTIONS.join('|')})$`),
  tableName: ({ kind, text }) =>
    kind === 'word' ? text.replace(/[A-Z]/g, (letter) => letter.toLowerCase()) : text,
  materialized: '',
  literal: quoteText,
  concat: (texts) => `(${texts.join(' || ')})`,
  trimEnd: (text, character) => `rtrim(${text}, ${quoteText(character)})`,
  shown,
  text,
  integerText: exact,
  matches: (text, pieces) => `${text} LIKE ${quoteText(likePattern(pieces))} ${LIKE_ESCAPE}`,
  searches: (text, needle) => `strpos(lower(${text} COLLATE "default"), lower(${quoteText(needle)})) > 0`,
  isMoment: (text) => `${text} ~ '${MOMENT_PATTERN}'`,

  compareNumber(column, ref, operator, numeral) {
    const { type } = column;
    const own = dialect.searched(column, ref);
    if (type.kind === 'integer') return `${own} ${operator} ${numeral}`;
    // The server would rank NaN above every number.
    if (type.kind === 'decimal') return `${own} <> 'NaN' AND ${own} ${operator} ${numeral}`;
    if (type.kind === 'float') return `${own} <> 'NaN' AND ${own} ${operator} '${numeral}'`;
    const cell = `TRIM(${text(column, ref)})`;
    return `CASE WHEN ${cell} ~ '${NUMERAL_PATTERN}' THEN ${cell}::numeric ${operator} ${numeral} END`;
  },

  compareMoment: (column, ref, type, operator, moment) =>
    holdsMoments(column, type) ? `${ref} ${operator} ${quoteText(moment)}` : undefined,
  identity,
  joinable: ({ storage: a }, { storage: b }) =>
    [a, b].every(({ base = '' }) => NUMBER_TYPES.includes(base)) ||
    ([a, b].every(({ base = '' }) => base === 'text' || base === 'varchar') && a.collation === b.collation) ||
    (a.base === b.base && a.collation === b.collation && INDEXED_TYPES.includes(a.base ?? '')),
};
