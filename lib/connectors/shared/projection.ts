import { isSymbol, isWord, type Lexis, SqlTextError, type Token, tokenize } from '../../core/sql/tokens';

/** A view that selects from one table, or from one other view. */
export interface Projection {
  /** As the definition names it, with or without its schema. */
  from: string[];
  /** For each column of the view, the one that it shows as it is; undefined where it is computed. */
  columns: (string | undefined)[];
  /** Nothing narrows its rows. */
  everyRow: boolean;
}

const isName = (token: Token | undefined): boolean => token?.kind === 'name' || token?.kind === 'word';

/** The parts of the dotted name that the tokens start with, and what follows it. */
function leadingName(tokens: Token[]): [string[], Token[]] {
  if (!isName(tokens[0])) return [[], tokens];
  let end = 1;
  while (isSymbol(tokens[end], '.') && isName(tokens[end + 1])) end += 2;
  return [tokens.slice(0, end).flatMap((token) => (isName(token) ? [token.text] : [])), tokens.slice(end)];
}

function shownBy(item: Token[]): string | undefined {
  if (isSymbol(item.at(-1), '*')) return '*';
  const [parts, rest] = leadingName(item);
  return rest.length === 0 || (rest.length === 2 && isWord(rest[0], 'AS')) ? parts.at(-1) : undefined;
}

/** Reads a view's definition as its database prints it. Undefined for any other kind of view. */
export function readProjection(definition: string, lexis: Lexis): Projection | undefined {
  let tokens: Token[];
  try {
    tokens = tokenize(definition, lexis);
  } catch (error) {
    if (error instanceof SqlTextError) return undefined;
    throw error;
  }
  if (!isWord(tokens[0], 'SELECT')) return undefined;

  const items: Token[][] = [[]];
  let [place, depth] = [1, 0];
  for (const token of tokens.slice(1)) {
    place++;
    if (depth === 0 && isWord(token, 'FROM')) break;
    depth += Number(isSymbol(token, '(', '[')) - Number(isSymbol(token, ')', ']'));
    if (depth === 0 && isSymbol(token, ',')) items.push([]);
    else items.at(-1)?.push(token);
  }
  const isOnly = isWord(tokens[place], 'ONLY');
  const [from, rest] = leadingName(tokens.slice(place + Number(isOnly)));
  const ends = (token: Token | undefined): boolean =>
    !token || isSymbol(token, ';') || isWord(token, 'WHERE', 'ORDER');
  const isAlone = ends(rest[0]) || (isName(rest[0]) && ends(rest[1]));
  const everyRow = !isOnly && !rest.some((token) => isWord(token, 'WHERE', 'LIMIT', 'OFFSET', 'FETCH'));
  return from.length > 0 && isAlone ? { from, columns: items.map(shownBy), everyRow } : undefined;
}
