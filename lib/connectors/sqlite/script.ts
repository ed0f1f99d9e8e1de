import type { Column } from '../../core/table';
import type { Value } from '../../core/values/value';
import { scriptWriter } from '../shared/script';
import { dialect } from './dialect';

/** The shell drops a carriage return that ends a line, even within a string. */
function literal(value: Value, column: Column): string {
  const plain = dialect.literal(value, column);
  if (!plain.includes('\r')) return plain;
  let number = 0;
  while (plain.includes(`<CR${number}>`)) number++;
  return `replace(${plain.replaceAll('\r', `<CR${number}>`)}, '<CR${number}>', char(13))`;
}

export const script = scriptWriter(dialect, {
  command: 'sqlite3 -bail DATABASE < FILE',
  settings: ['PRAGMA foreign_keys = ON'],
  literal,
  // A value is tested as the file spells it, since the shell lacks the function that searches by key go through.
  holds: (column, ref, value) => [
    `${ref} = ${literal(value, column)}`,
    `${ref} COLLATE BINARY = ${literal(value, column)}`,
  ],
});
