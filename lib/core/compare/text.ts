import type { RunOptions } from '../run/options';
import type { Present } from '../values/value';
import { type Comparator, IDENTICAL, listChoices } from './comparator';

export function textComparator({ comparisonProfile, stringMode }: RunOptions): Comparator {
  const lenient = comparisonProfile === 'LENIENT';
  const trims = stringMode === 'TRIM' || stringMode === 'TRIM_IGNORE_CASE';
  const ignoresCase = stringMode === 'IGNORE_CASE' || stringMode === 'TRIM_IGNORE_CASE';

  const canonical = ({ value }: Present): string => {
    let text = lenient ? withoutLenientNoise(value) : value;
    if (trims) text = text.trim();
    return ignoresCase ? foldCase(text) : text;
  };

  return {
    compare(source, target) {
      if (source.value === target.value) return 'equal';
      return canonical(source) === canonical(target) ? 'tolerated' : 'different';
    },
    bytes: IDENTICAL,
    canonical,
    tolerates: listChoices([
      trims ? 'surrounding whitespace' : lenient && 'trailing spaces',
      lenient && 'line endings',
      ignoresCase && 'letter case',
    ]),
  };
}

/** A final sigma is the one letter whose lower case depends on its place. */
export function foldCase(text: string): string {
  return text.toLowerCase().replaceAll('ς', 'σ');
}

export function withoutLenientNoise(text: string): string {
  return withoutTrailingSpaces(text.replaceAll('\r\n', '\n'));
}

export function withoutTrailingSpaces(text: string): string {
  let end = text.length;
  while (end > 0 && text[end - 1] === ' ') end--;
  return text.slice(0, end);
}
