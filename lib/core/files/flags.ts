import type { FileOption, FileQuestion } from './options';

/** Each option's flag on the command line, without its dashes. */
export const fileFlags: Record<FileOption, string> = {
  format: 'format',
  delimiter: 'delimiter',
  quoting: 'quoting',
  encoding: 'encoding',
  sheet: 'sheet',
  headerRow: 'header-row',
  decimalMark: 'decimal-mark',
  dateOrder: 'date-order',
  centuryStart: 'century-start',
  dateSystem: 'date-system',
  emptyCells: 'empty-cells',
  nullMarkers: 'null',
  raggedRows: 'ragged-rows',
  duplicateHeaders: 'duplicate-headers',
  types: 'type',
};

/** Names an option for the users of both the API and the command line. */
export function nameOption(option: FileOption): string {
  return `${option} (--${fileFlags[option]})`;
}

export function askQuestion({ problem, column, option, choices }: FileQuestion): string {
  const values = choices.map((choice) => JSON.stringify(option === 'types' ? `${column}=${choice}` : choice));
  return `${problem} Set ${nameOption(option)}${values.length > 0 ? ` to ${values.join(' or ')}` : ''}.`;
}
