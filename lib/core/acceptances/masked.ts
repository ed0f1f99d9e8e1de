import { MASK } from '../access/mask';
import type { Entry } from './entry';

/** With a mask for each hidden part of its key, also where its reason quotes that. */
export function withMaskedKey<T extends Pick<Entry, 'key' | 'reason'>>(
  entry: T,
  hides: (column: string) => boolean,
): T {
  const hidden = Object.entries(entry.key ?? {}).filter(([name]) => hides(name));
  if (hidden.length === 0) return entry;
  const values = hidden.map(([, value]) => String(value).replace(/[^\p{L}\p{N}]/gu, '.')).filter(Boolean);
  const quoted = new RegExp(
    String.raw`(?<![\p{L}\p{N}])(?:${values.join('|') || '$^'})(?![\p{L}\p{N}])`,
    'gisu',
  );
  return {
    ...entry,
    key: { ...entry.key, ...Object.fromEntries(hidden.map(([name]) => [name, MASK])) },
    reason: entry.reason.replace(quoted, MASK),
  };
}
