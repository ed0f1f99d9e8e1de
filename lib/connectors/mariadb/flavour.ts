import type { Flavour } from '../mysql/flavour';

/** Beyond ASCII, the server's file names have codes of their own. */
function asFileName(...parts: string[]): string | undefined {
  if (parts.some((part) => /[^ -~]/.test(part))) return undefined;
  const code = (character: string): string => `@${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return parts.map((part) => part.replace(/\W/g, code)).join('/');
}

export const flavour: Flavour = {
  id: 'mariadb',
  label: 'MariaDB',
  client: 'mariadb',
  byteCollation: 'utf8mb4_nopad_bin',
  axes: '',
  // Other servers round a fraction of a second, and a hash must agree with theirs.
  modes: ['TIME_ROUND_FRACTIONAL'],
  settings: (access) => [
    // Past this limit a recursive query ends early, with no error.
    'max_recursive_iterations = 4294967295',
    // A long list of keys would become a join, which may read and lock the whole table.
    'in_predicate_conversion_threshold = 0',
    "default_regex_flags = ''",
    access === 'read' ? 'tx_read_only = 1' : "tx_isolation = 'REPEATABLE-READ'",
  ],
  parsesJson: false,
  innerWithIsBlind: true,
  atOnce: 'SET STATEMENT innodb_lock_wait_timeout = 0 FOR',
  indexFacts: { expression: 'NULL', usable: "IGNORED = 'NO'" },
  innodbIds: { view: 'INNODB_SYS_TABLES', id: 'TABLE_ID' },
  innodbKeys: {
    view: 'INNODB_SYS_FOREIGN',
    spell: asFileName,
    prepare: 'SET STATEMENT tx_read_only = 0 FOR PREPARE',
  },
  channels: { list: 'SHOW ALL SLAVES STATUS', wait: 'MASTER_POS_WAIT' },
};
