/** The text of a definition, without what two servers of one engine may print differently. */
import { isName, isSymbol, isWord, type Lexis, SqlTextError, type Token, tokenize } from '../sql/tokens';

const COMMENT = /--.*|\/\*(?!!)[^]*?(?:\*\/|$)/y;

/** Text that cannot be divided is one string. */
export function tokensIn(sql: string, lexis: Lexis): Token[] {
  try {
    return tokenize(sql, lexis, COMMENT);
  } catch (error) {
    if (!(error instanceof SqlTextError)) throw error;
    return [{ kind: 'symbol', text: sql.replace(/\s+/g, ' ').trim(), start: 0, end: sql.length }];
  }
}

/** A dump that is restored moves these casts between a list and its items. */
export function withoutTextCasts(tokens: Token[]): Token[] {
  const kept: Token[] = [];
  for (let place = 0, token; (token = tokens[place]); place++) {
    if (!isSymbol(token, '::') || !isWord(tokens[place + 1], 'TEXT')) kept.push(token);
    else place += isSymbol(tokens[place + 2], '[') ? 3 : 1;
  }
  return kept;
}

/** Equal for two texts that differ only in layout, comments, letter case, quoting, and the name of their own schema. */
export function gistOf(sql: string, lexis: Lexis, schema: string): string {
  const without = (tokens: Token[], qualifies: (token: Token) => boolean): Token[] => {
    const starts = (place: number): boolean => {
      const token = tokens[place];
      return (
        isName(token) &&
        qualifies(token) &&
        isSymbol(tokens[place + 1], '.') &&
        !isSymbol(tokens[place - 1], '.')
      );
    };
    return tokens.filter((_, place) => !starts(place) && !starts(place - 1));
  };
  const tokens = without(withoutTextCasts(tokensIn(sql, lexis)), ({ text }) => text === schema);
  // Only some versions name the table before each column of a view that reads just one.
  const qualifiers = new Set(
    tokens.filter((_, place) => isSymbol(tokens[place + 1], '.')).map(({ text }) => text),
  );
  const readsOne =
    qualifiers.size === 1 &&
    isWord(tokens[0], 'SELECT') &&
    !tokens.slice(1).some((token) => isWord(token, 'SELECT', 'JOIN'));
  return (readsOne ? without(tokens, () => true) : tokens)
    .map(({ kind, text }) => (kind === 'string' ? text : text.toLowerCase()))
    .join(' ')
    .replace(/ ;$/, '');
}

/** With each column's name replaced by what `spell` gives for it. */
export function respell(sql: string, lexis: Lexis, spell: (name: string) => string | undefined): string {
  const tokens = tokensIn(sql, lexis);
  return tokens.reduceRight((text, token, place) => {
    const isColumn = isName(token) && !isSymbol(tokens[place + 1], '(') && !isSymbol(tokens[place - 1], '::');
    const name = isColumn ? spell(token.text) : undefined;
    return name === undefined ? text : text.slice(0, token.start) + name + text.slice(token.end);
  }, sql);
}
