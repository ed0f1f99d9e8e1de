import {
  dottedName,
  isName,
  isSymbol,
  isWord,
  type Lexis,
  SqlTextError,
  type Token,
  tokenize,
} from '../../core/sql/tokens';

/** A view that selects from one table, or from one other view. */
export interface Projection {
  /** As the definition names it, with or without its schema. */
  from: string[];
  /** For each column of the view, the one that it shows as it is; undefined where it is computed. */
  columns: (string | undefined)[];
  /** Nothing narrows its rows. */
  everyRow: boolean;
}

/** The parts of the dotted name that the tokens start with, and what follows it. */
export function leadingName(tokens: Token[]): [string[], Token[]] {
  const [parts, next] = dottedName(tokens, 0);
  return [parts.map(({ text }) => text), tokens.slice(next)];
}

export function shownBy(item: Token[]): string | undefined {
  if (isSymbol(item.at(-1), '*')) return '*';
  const [parts, rest] = leadingName(item);
  return rest.length === 0 || (rest.length === 2 && isWord(rest[0], 'AS')) ? parts.at(-1) : undefined;
}

/** Divides a list at its commas, up to the token that ends it. Also gives what follows that. */
export function splitList(tokens: Token[], ends: (token: Token) => boolean): [Token[][], Token[]] {
  const items: Token[][] = [[]];
  let depth = 0;
  for (const [place, token] of tokens.entries()) {
    // As in IS DISTINCT FROM.
    if (depth === 0 && ends(token) && !isWord(tokens[place - 1], 'DISTINCT'))
      return [items, tokens.slice(place + 1)];
    depth += Number(isSymbol(token, '(', '[')) - Number(isSymbol(token, ')', ']'));
    if (depth === 0 && isSymbol(token, ',')) items.push([]);
    else items.at(-1)?.push(token);
  }
  return [items, []];
}

const COMMENT = /--.*|\/\*[^]*?(?:\*\/|$)/y;

/** None for text that cannot be read. */
export function tokensOf(definition: string, lexis: Lexis, comment: RegExp | null = COMMENT): Token[] {
  try {
    return tokenize(definition, lexis, comment ?? undefined);
  } catch (error) {
    if (error instanceof SqlTextError) return [];
    throw error;
  }
}

/** Reads a view's definition as its database prints it. Undefined for any other kind of view. */
export function readProjection(definition: string, lexis: Lexis): Projection | undefined {
  return projectionIn(tokensOf(definition, lexis, null));
}

export function projectionIn(tokens: Token[]): Projection | undefined {
  if (!isWord(tokens[0], 'SELECT')) return undefined;
  const [items, tail] = splitList(tokens.slice(1), (token) => isWord(token, 'FROM'));
  const isOnly = isWord(tail[0], 'ONLY');
  const [from, rest] = leadingName(tail.slice(Number(isOnly)));
  const ends = (token: Token | undefined): boolean =>
    !token || isSymbol(token, ';') || isWord(token, 'WHERE', 'ORDER');
  const isAlone = ends(rest[0]) || (isName(rest[0]) && ends(rest[1]));
  const everyRow = !isOnly && !rest.some((token) => isWord(token, 'WHERE', 'LIMIT', 'OFFSET', 'FETCH'));
  return from.length > 0 && isAlone ? { from, columns: items.map(shownBy), everyRow } : undefined;
}
