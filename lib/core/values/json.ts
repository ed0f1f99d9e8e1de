import { formatDecimal, parseDecimal } from './decimal';

/** A JSON value whose numbers keep their text. */
export type Json = null | boolean | string | { number: string } | Json[] | Map<string, Json>;

const SCALAR = /true|false|null|-?\d[\d.eE+-]*/y;
/** Deeper documents would overflow the stack; they equal only the same text. */
const MAX_DEPTH = 1000;

/** Undefined when the text is not JSON. Of a repeated member, the last one counts. */
export function parseJson(text: string): Json | undefined {
  let position = 0;

  const peek = (): string => {
    while (position < text.length && ' \t\r\n,:'.includes(text.charAt(position))) position++;
    return text.charAt(position);
  };
  const readString = (): string => {
    const start = position++;
    const plain = text.slice(position, text.indexOf('"', position));
    if (!plain.includes('\\')) {
      position += plain.length + 1;
      return plain;
    }
    while (text[position] !== '"') position += text[position] === '\\' ? 2 : 1;
    return JSON.parse(text.slice(start, ++position)) as string;
  };
  const read = (depth: number): Json => {
    if (depth > MAX_DEPTH) throw new RangeError('Nested too deeply');
    const first = peek();
    if (first === '"') return readString();
    if (first === '[') {
      const items: Json[] = [];
      for (position++; peek() !== ']';) items.push(read(depth + 1));
      position++;
      return items;
    }
    if (first === '{') {
      const members = new Map<string, Json>();
      for (position++; peek() !== '}';) members.set(readString(), read(depth + 1));
      position++;
      return members;
    }
    SCALAR.lastIndex = position;
    const token = SCALAR.exec(text)?.[0] ?? '';
    position += token.length;
    return token === 'null' ? null : token === 'true' ? true : token === 'false' ? false : { number: token };
  };

  try {
    // The built-in parser checks the grammar, so the walk above can trust it.
    JSON.parse(text);
    return read(0);
  } catch {
    return undefined;
  }
}

/** Equal values give equal text: members are sorted, and each number has one spelling. */
export function formatJson(json: Json): string {
  if (Array.isArray(json)) return `[${json.map(formatJson).join(',')}]`;
  if (json instanceof Map) {
    const members = [...json].sort(([a], [b]) => (a < b ? -1 : 1));
    return `{${members.map(([name, value]) => `${JSON.stringify(name)}:${formatJson(value)}`).join(',')}}`;
  }
  if (json === null || typeof json !== 'object') return JSON.stringify(json);
  const number = parseDecimal(json.number);
  return number ? formatDecimal(number) : json.number;
}
