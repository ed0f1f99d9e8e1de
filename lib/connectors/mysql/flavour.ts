import type { Column } from '../../core/table';
import type { OpenOptions } from '../connector';

/** The SQL in which the servers that speak MySQL's protocol differ. */
export interface Flavour {
  id: string;
  label: string;
  /** The command-line client. */
  client: string;
  /** The one collation that is byte order and also counts trailing spaces. */
  byteCollation: string;
  /** Ends the arguments of a function that reads or writes well-known text, so that longitude comes first. */
  axes: string;
  /** What else `sql_mode` needs for values to be stored as on any other server. */
  modes: string[];
  /** Assignments of session variables that only this server has. */
  settings(access: OpenOptions['access']): string[];
  /** JSON is stored as its values, and not as its text. */
  parsesJson: boolean;
  /** See `RuleDialect`. */
  innerWithIsBlind: boolean;
  /** See `WriteDialect`. */
  atOnce?: string;
  /** SQL over `information_schema.STATISTICS`: what an index part computes, and whether the planner may use the index. */
  indexFacts: { expression: string; usable: string };
  /** Where `information_schema` has a number for each InnoDB table or partition, which truncating renews. */
  innodbIds: { view: string; id: string };
  /** Where it has every foreign key, and how that spells a table, if that is known. */
  innodbKeys: {
    view: string;
    spell: (schema: string, name: string) => string | undefined;
    /** Prepares a write in a session that only reads, on a server that then opens the tables it could cascade to. */
    prepare?: string;
  };
  /** What lists the replica channels, and the function that waits for one. */
  channels: { list: string; wait: string };
}

export const flavour: Flavour = {
  id: 'mysql',
  label: 'MySQL',
  client: 'mysql',
  byteCollation: 'utf8mb4_0900_bin',
  axes: ", 'axis-order=long-lat'",
  modes: [],
  settings: (access) => [
    'information_schema_stats_expiry = 0',
    access === 'read' ? 'transaction_read_only = 1' : "transaction_isolation = 'REPEATABLE-READ'",
  ],
  parsesJson: true,
  innerWithIsBlind: false,
  indexFacts: { expression: 'CAST(EXPRESSION AS CHAR)', usable: "IS_VISIBLE = 'YES'" },
  // INNODB_TABLES would open every table on the server, and wait for any that is being altered.
  innodbIds: { view: 'INNODB_TABLESPACES_BRIEF', id: 'SPACE' },
  innodbKeys: { view: 'INNODB_FOREIGN', spell: (schema, name) => `${schema}/${name}` },
  channels: { list: 'SHOW REPLICA STATUS', wait: 'SOURCE_POS_WAIT' },
};

/** As text that compares byte by byte. */
export function exactText({ byteCollation }: Flavour, sql: string): string {
  return `CONVERT(${sql} USING utf8mb4) COLLATE ${byteCollation}`;
}

export function hasByteOrder({ byteCollation }: Flavour, { storage }: Column): boolean {
  return storage.base === 'varchar' && storage.collation === byteCollation;
}

/** What decides how a value in SQL text is read and stored. */
export function valueSettings({ modes }: Flavour): string[] {
  // Fixes how quotes are read, refuses values that do not fit, and lets an id of 0 and zero dates be copied.
  const all = ['STRICT_ALL_TABLES', 'NO_AUTO_VALUE_ON_ZERO', 'ALLOW_INVALID_DATES', ...modes];
  return ["time_zone = '+00:00'", `sql_mode = '${all.join(',')}'`];
}
