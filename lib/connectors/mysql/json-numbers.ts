import { type Json, parseJson } from '../../core/values/json';

/** Bounds how much longer than its document a statement gets. */
const MOST_NUMBERS = 5000;
const MOST_DIGITS = { all: 65, fraction: 30 };

/** The SQL for a number that would not be stored as it is written, if SQL can say it. */
function numberSql(text: string): string | undefined {
  if (/e/i.test(text)) return Number.isFinite(Number(text)) ? text : undefined;
  const [whole = '', fraction = ''] = text.replace('-', '').split('.');
  const digits = whole.length + fraction.length;
  const padded = fraction.length > 1 && fraction.endsWith('0');
  if (!padded && digits <= (fraction ? 15 : 18)) return undefined;
  if (fraction && String(Number(text)) === text) return `${text}e0`;
  return digits <= MOST_DIGITS.all && fraction.length <= MOST_DIGITS.fraction ? text : undefined;
}

/**
 * MySQL's JSON can hold decimals, but its parser makes a double of each, and not always the nearest: 19.90 becomes 19.9.
 * These are the numbers that must be set from SQL instead, by their paths.
 */
export function numbersToSet(document: string): [path: string, sql: string][] {
  const found: [string, string][] = [];
  function visit(json: Json | undefined, path: string): void {
    if (Array.isArray(json)) json.forEach((item, index) => visit(item, `${path}[${index}]`));
    else if (json instanceof Map)
      json.forEach((item, name) => visit(item, `${path}.${JSON.stringify(name)}`));
    else if (json && typeof json === 'object' && found.length < MOST_NUMBERS) {
      const sql = numberSql(json.number);
      if (sql) found.push([path, sql]);
    }
  }
  visit(parseJson(document), '$');
  return found;
}
