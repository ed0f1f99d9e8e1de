import { isSymbol, isWord, type Lexis, SqlTextError, type Token, tokenize } from './tokens';

export interface StatementLexis {
  lexis: Lexis;
  comment: RegExp;
  tableName(token: Token): string;
}

export interface Statement {
  /** With its comments blanked and no closing semicolon, so that the database reads just what was analysed. */
  sql: string;
  tokens: Token[];
  /** What it reads besides its own WITH queries, each as its dotted parts. */
  tables: Token[][];
  /** What it calls, in upper case. A quoted or qualified name keeps a mark, so that no list holds it. */
  functions: string[];
  /** The WITH that opens it: the names that it defines, and where the first of them starts. */
  opening?: { names: string[]; start: number; recursive: boolean };
  /** Why `tables` and `functions` may not be all that it reaches. */
  doubt?: string;
}

interface Scope {
  query: boolean;
  listingTables: boolean;
  /** WITH queries that may be read from here on. */
  defined: string[];
  recursive: boolean;
  /** The WITH query whose body this is. */
  body?: string;
}

const OPERATORS = new Set([...'()<>=!+-*/%,.|&^~', '::']);
const BEFORE_PARENTHESIS = new Set(
  'ALL AND ANY AS BETWEEN BY CASE CAST CHAR DECIMAL DISTINCT ELSE EXCEPT EXISTS FILTER FROM HAVING IN INTERSECT LIKE NOT NUMERIC ON OR OVER SELECT SOME THEN UNION USING VALUES VARCHAR WHEN WHERE'.split(
    ' ',
  ),
);

function isName(token: Token | undefined): token is Token {
  return token?.kind === 'word' || token?.kind === 'name';
}

function cleanTokens(text: string, { lexis, comment }: StatementLexis): Pick<Statement, 'sql' | 'tokens'> {
  const tokens = tokenize(text, lexis, comment);
  while (isSymbol(tokens.at(-1), ';')) tokens.pop();
  const first = tokens.find((token) => !isSymbol(token, '('));
  if (!isWord(first, 'SELECT', 'WITH', 'VALUES', 'TABLE'))
    throw new SqlTextError('is not a query. Only reading is allowed: start with SELECT or WITH');
  let [sql, depth] = ['', 0];
  for (const [index, token] of tokens.entries()) {
    if (isSymbol(token, ';')) throw new SqlTextError('holds more than one statement');
    if (isSymbol(token, '/*', '*/', '--')) throw new SqlTextError(`has a stray "${token.text}"`);
    // After a space, the dot may have been the end of a variable's name.
    if (isWord(token, 'INTO') && !(isSymbol(tokens[index - 1], '.') && text[token.start - 1] === '.'))
      throw new SqlTextError('uses INTO, but only reading is allowed');
    if (isWord(token, 'U') && text.startsWith('&"', token.end))
      throw new SqlTextError('spells a name with Unicode escapes. Write its characters instead');
    depth += Number(isSymbol(token, '(')) - Number(isSymbol(token, ')'));
    if (depth < 0) break;
    sql += text.slice(sql.length, token.start).replace(/[^\n]/g, ' ') + text.slice(token.start, token.end);
  }
  if (depth !== 0) throw new SqlTextError('has unbalanced parentheses');
  return { sql, tokens };
}

/** Where the body of `name [(columns)] AS [[NOT] MATERIALIZED] (` opens, if that is what stands at `from`. */
function bodyOfDefinition(tokens: Token[], from: number): number | undefined {
  let next = from + 1;
  if (!isName(tokens[from])) return undefined;
  if (isSymbol(tokens[next], '(')) {
    while (isName(tokens[next + 1]) && isSymbol(tokens[next + 2], ',')) next += 2;
    if (!isName(tokens[next + 1]) || !isSymbol(tokens[next + 2], ')')) return undefined;
    next += 3;
  }
  if (!isWord(tokens[next++], 'AS')) return undefined;
  while (isWord(tokens[next], 'NOT', 'MATERIALIZED')) next++;
  return isSymbol(tokens[next], '(') ? next : undefined;
}

function doubtAbout(token: Token, previous: Token | undefined, next: Token | undefined): string | undefined {
  if (token.kind === 'symbol' && !OPERATORS.has(token.text)) return `uses "${token.text}"`;
  if (isSymbol(token, '.') && !isName(previous)) return 'has a dot that follows no name';
  if (isSymbol(token, '&') && isWord(previous, 'U')) return 'uses Unicode escapes';
  if (token.kind === 'number' && isName(next) && next.start === token.end)
    return 'has a name that starts with a digit';
  if (isWord(token, 'IN') && !isSymbol(next, '(')) return 'has IN without a list or subquery';
  if (isWord(token, 'USE', 'FORCE', 'IGNORE') && isWord(next, 'INDEX', 'KEY')) return 'has an index hint';
  return isWord(token, 'TABLE', 'ONLY', 'LATERAL', 'STRAIGHT_JOIN') && !isWord(previous, 'ROW', 'ROWS')
    ? `uses ${token.text}`
    : undefined;
}

/** Reads one query, and finds what it reads and calls. Throws `SqlTextError` for anything but a query. */
export function readStatement(text: string, spelling: StatementLexis): Statement {
  const statement: Statement = { ...cleanTokens(text, spelling), tables: [], functions: [] };
  // A word after a dot is a name, even if it is spelled like a keyword.
  const tokens = statement.tokens.map((token, index, all): Token =>
    token.kind === 'word' && isSymbol(all[index - 1], '.') ? { ...token, kind: 'name' } : token,
  );
  const blank = (): Scope => ({ query: false, listingTables: false, defined: [], recursive: false });
  const scopes = [blank()];
  let expectsTable = false;

  /** Enters the body of the WITH query at `from`, if there is one, and returns where that opens. */
  function define(scope: Scope, from: number, recursive: boolean): number | undefined {
    const [name, body] = [statement.tokens[from], bodyOfDefinition(tokens, from)];
    if (!name || body === undefined) return undefined;
    const defined = spelling.tableName(name);
    Object.assign(scope, { recursive, listingTables: false });
    if (recursive) scope.defined.push(defined);
    if (scopes.length === 1 && isWord(tokens[0], 'WITH'))
      (statement.opening ??= { names: [], start: name.start, recursive }).names.push(defined);
    scopes.push({ ...blank(), body: defined });
    expectsTable = false;
    return body;
  }

  function readTable(from: number): number {
    let last = from;
    while (isSymbol(tokens[last + 1], '.') && isName(tokens[last + 2])) last += 2;
    const parts = statement.tokens.slice(from, last + 1).filter(isName);
    const own = (part: Token): boolean =>
      scopes.some(({ defined }) => defined.includes(spelling.tableName(part)));
    if (isSymbol(tokens[last + 1], '(')) {
      statement.doubt ??= 'reads from a function';
      statement.functions.push(parts.at(-1)?.text.toUpperCase() ?? '');
    } else if (parts.length > 1 || !parts.every(own)) statement.tables.push(parts);
    return last;
  }

  for (let index = 0; index < tokens.length; index++) {
    const [previous, token, next, scope] = [
      tokens[index - 1],
      tokens[index],
      tokens[index + 1],
      scopes.at(-1),
    ];
    if (!token || !scope) break;
    statement.doubt ??= doubtAbout(token, previous, next);
    const recursive = isWord(next, 'RECURSIVE');
    const body = isWord(token, 'WITH') ? define(scope, index + (recursive ? 2 : 1), recursive) : undefined;
    const compares =
      isWord(previous, 'DISTINCT') &&
      isWord(tokens[index - (isWord(tokens[index - 2], 'NOT') ? 3 : 2)], 'IS');

    if (body !== undefined) {
      index = body;
    } else if (isSymbol(token, '(')) {
      scopes.push({ ...blank(), listingTables: expectsTable });
    } else if (isSymbol(token, ')')) {
      scopes.pop();
      const outer = scopes.at(-1);
      if (scope.body === undefined || !outer) continue;
      outer.defined.push(scope.body);
      if (isSymbol(next, ',')) index = define(outer, index + 2, outer.recursive) ?? index;
    } else if (isWord(token, 'SELECT') || (expectsTable && isWord(token, 'VALUES'))) {
      Object.assign(scope, { query: true, listingTables: false });
      expectsTable = false;
    } else if (isWord(token, 'TABLE') || (expectsTable && isWord(token, 'ONLY', 'LATERAL'))) {
      expectsTable = true;
    } else if (expectsTable) {
      expectsTable = false;
      if (isName(token)) index = readTable(index);
      else statement.doubt ??= 'reads from something other than a plainly named table';
    } else if (
      (isWord(token, 'FROM') && scope.query && !compares) ||
      isWord(token, 'JOIN') ||
      (isWord(token, 'STRAIGHT_JOIN') && scope.listingTables) ||
      (isSymbol(token, ',') && scope.listingTables)
    ) {
      scope.listingTables = expectsTable = true;
    } else if (
      isWord(token, 'WHERE', 'HAVING', 'LIMIT') ||
      (isWord(token, 'GROUP', 'ORDER') && isWord(next, 'BY'))
    ) {
      scope.listingTables = false;
    } else if (isName(token) && isSymbol(next, '(')) {
      const name = token.text.toUpperCase();
      if (token.kind === 'name') statement.functions.push(`"${name}"`);
      else if (!BEFORE_PARENTHESIS.has(name)) statement.functions.push(name);
    }
  }
  return statement;
}
