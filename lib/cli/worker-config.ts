import { readFileSync, statSync } from 'node:fs';
import { closest } from 'fastest-levenshtein';
import { parse, TomlError } from 'smol-toml';
import { messageOf, RowproofError } from '../core/errors';
import { decodeWorkflow } from '../core/workflow/language/decode';
import type { WorkerSettings } from '../worker/worker';

export interface WorkerConfig extends WorkerSettings {
  /** Null leaves it to DATABASE_URL. */
  store: string | null;
}

const DEFAULTS: WorkerConfig = { store: null, concurrency: 4, affinity: null };
const MOST_CONCURRENCY = 64;
const MOST_BYTES = 100_000;

/** Each key that a file may hold, with the setting that it makes. */
const KEYS = new Map<string, keyof WorkerConfig>([
  ['store', 'store'],
  ['concurrency', 'concurrency'],
  ['affinity', 'affinity'],
  ['store.url', 'store'],
  ['worker.concurrency', 'concurrency'],
  ['worker.affinity', 'affinity'],
  ['application.max_parallel_tasks', 'concurrency'],
  ['application.affinity', 'affinity'],
]);

const RULES: Record<keyof WorkerConfig, [holds: (value: unknown) => boolean, wanted: string]> = {
  store: [
    (value) => typeof value === 'string' && /^postgres(?:ql)?:\/\//.test(value) && URL.canParse(value),
    'a postgresql:// URL in quotes',
  ],
  concurrency: [
    (value) =>
      typeof value === 'number' && Number.isInteger(value) && value >= 1 && value <= MOST_CONCURRENCY,
    `a whole number from 1 to ${MOST_CONCURRENCY}, without quotes`,
  ],
  affinity: [(value) => typeof value === 'string' && value.trim() !== '', 'a label in quotes'],
};

function entriesOf(table: object, prefix = ''): [string, unknown][] {
  return Object.entries(table).flatMap(([key, value]: [string, unknown]): [string, unknown][] =>
    typeof value === 'object' && value !== null && !Array.isArray(value) && !(value instanceof Date)
      ? entriesOf(value, `${prefix}${key}.`)
      : [[prefix + key, value]],
  );
}

/** The parser keeps no positions, so a key's line is the first with which the file holds it. */
function lineOf(text: string, key: string): number {
  const lines = text.split('\n');
  const holds = (count: number): boolean => {
    try {
      return entriesOf(parse(`${lines.slice(0, count).join('\n')}\n`)).some(([name]) => name === key);
    } catch {
      return false;
    }
  };
  const last = key.split('.').at(-1) ?? key;
  return (
    lines.findIndex((line, index) => line.includes(last) && holds(index + 1)) + 1 ||
    lines.findIndex((line) => line.includes(last)) + 1
  );
}

function parseWorkerConfig(text: string, path: string): WorkerConfig {
  const fault = (place: string, cause: string): RowproofError =>
    new RowproofError('INVALID_INPUT', `${path}, line ${place}: ${cause}`);
  let entries: [string, unknown][];
  try {
    entries = entriesOf(parse(text));
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    // The rest of the parser's message quotes the file, which may hold a password.
    const cause = error.message.split('\n')[0]?.replace(/^Invalid TOML document: /, '');
    const pasted = /[\u00a0\u2018-\u201d]/.test(text.split('\n')[error.line - 1] ?? '');
    const advice = pasted ? ' The line has a no-break space or a curly quote; type a plain one.' : '';
    throw fault(`${error.line}, column ${error.column}`, `${cause}.${advice}`);
  }
  const config = new Map<keyof WorkerConfig, unknown>();
  for (const [key, value] of entries) {
    const setting = KEYS.get(key);
    const refuse = (cause: string): RowproofError => fault(String(lineOf(text, key)), cause);
    if (!setting) {
      const nearest = closest(key.split('.').at(-1) ?? key, Object.keys(RULES));
      throw refuse(`"${key}" is not a setting. The nearest is "${nearest}", which goes above any [section].`);
    }
    const [holds, wanted] = RULES[setting];
    if (!holds(value)) throw refuse(`${key} must be ${wanted}.`);
    if (config.has(setting)) throw refuse(`${key} sets the ${setting} a second time.`);
    config.set(setting, typeof value === 'string' ? value.trim() : value);
  }
  return { ...DEFAULTS, ...Object.fromEntries(config) };
}

export function readWorkerConfig(path: string | undefined): WorkerConfig {
  if (path === undefined) return DEFAULTS;
  let text: string;
  try {
    if (statSync(path).size > MOST_BYTES) throw new Error(`it is larger than ${MOST_BYTES / 1000} kB`);
    text = decodeWorkflow(readFileSync(path)).replace(/\r\n?/g, '\n');
  } catch (error) {
    throw new RowproofError('INVALID_INPUT', `Cannot read ${path}: ${messageOf(error).replace(/\.?$/, '.')}`);
  }
  return parseWorkerConfig(text, path);
}
