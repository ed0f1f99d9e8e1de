import { type Both, otherSide, sides } from '../side';
import { formatJson, parseJson } from '../values/json';
import type { CellPattern } from './pattern';

/** Whether `outer` is a JSON string that holds `inner`, encoded once or more. */
function quotes(outer: string, inner: string): boolean {
  const held = outer.startsWith('"') ? parseJson(outer) : undefined;
  if (typeof held !== 'string') return false;
  const [a, b] = [parseJson(held), parseJson(inner)];
  return (
    held === inner ||
    (a !== undefined && b !== undefined && formatJson(a) === formatJson(b)) ||
    quotes(held, inner)
  );
}

export function quotedJson(texts: Both<string>): CellPattern | undefined {
  const side = sides.find((one) => quotes(texts[one], texts[otherSide(one)]));
  return side && { cause: 'DOUBLE_ENCODED', as: 'a JSON string', side };
}

/** One side holds the text that spells the other's bytes. */
export function spelledBytes(bytes: Both<Buffer>): CellPattern | undefined {
  for (const side of sides) {
    const [text, plain] = [bytes[side].toString('latin1'), bytes[otherSide(side)]];
    if (text.length <= plain.length || plain.length === 0) continue;
    if (text.replaceAll(/\s/g, '') === plain.toString('base64'))
      return { cause: 'DOUBLE_ENCODED', as: 'Base64 text', side };
    if (text.toLowerCase().replace(/^[\\0]x/, '') === plain.toString('hex'))
      return { cause: 'DOUBLE_ENCODED', as: 'hexadecimal text', side };
  }
  return undefined;
}
