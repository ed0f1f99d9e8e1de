import { RowproofError } from '../../core/errors';
import { askQuestion } from '../../core/files/flags';
import { fileLimits, type FileQuestion } from '../../core/files/options';
import { formatCount } from '../../core/wording';

/** A file that an option would make readable. */
export class OpenQuestion extends RowproofError {
  constructor(readonly question: FileQuestion) {
    super('INVALID_INPUT', askQuestion(question));
  }
}

export function unreadable(message: string): RowproofError {
  return new RowproofError('INVALID_INPUT', message);
}

export function megabytes(bytes: number): string {
  return `${formatCount(Math.ceil(bytes / (1 << 20)))} MB`;
}

export function rowTooLong(row: number, hint = ''): RowproofError {
  return new RowproofError(
    'TOO_LARGE',
    `Row ${row} is longer than the limit of ${megabytes(fileLimits.rowBytes)}.${hint}`,
  );
}

export function requireFewColumns(count: number): void {
  if (count > fileLimits.columns) {
    throw new RowproofError(
      'TOO_LARGE',
      `The file has more than the limit of ${formatCount(fileLimits.columns)} columns.`,
    );
  }
}

/** Only what cannot be printed is escaped, so that the text can be searched for, or typed as an option. */
export function quoteCell(text: string): string {
  const start = text.length > 60 ? `${text.slice(0, 60)}…` : text;
  return `"${start.replace(/[\p{Cc}\p{Cs}]/gu, (character) => JSON.stringify(character).slice(1, -1))}"`;
}
