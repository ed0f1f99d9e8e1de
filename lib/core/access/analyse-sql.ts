import { isSymbol, isWord, type Lexis, SqlTextError, type Token, tokenize } from '../sql/tokens';

const words = (list: string): Set<string> => new Set(list.split(' '));

/** Reserved on every database, so that none of them can name a function. */
const KEYWORDS_BEFORE_PARENTHESIS = words(
  'AND OR NOT IN EXISTS BETWEEN LIKE CASE WHEN THEN ELSE SELECT WHERE ON HAVING ANY ALL SOME DISTINCT BY FROM CAST',
);

const KEYWORDS = words(
  'IS NULL TRUE FALSE UNKNOWN END AS ILIKE REGEXP RLIKE GLOB ESCAPE COLLATE JOIN INNER LEFT RIGHT FULL OUTER CROSS GROUP ORDER ASC DESC LIMIT OFFSET ' +
    'UNION INTERSECT EXCEPT INTERVAL DATE TIME TIMESTAMP ZONE AT WITH WITHOUT YEAR MONTH WEEK DAY HOUR MINUTE SECOND EPOCH CURRENT_DATE ' +
    'CURRENT_TIME CURRENT_TIMESTAMP BINARY DIV MOD XOR BOTH LEADING TRAILING FOR PRECISION VARYING',
);

const TYPES = words(
  'CHAR CHARACTER VARCHAR TEXT SIGNED UNSIGNED INT INTEGER BIGINT SMALLINT DECIMAL NUMERIC REAL FLOAT DOUBLE BOOLEAN DATE TIME TIMESTAMP TIMESTAMPTZ DATETIME INTERVAL UUID BINARY',
);

/** Functions that read nothing but their arguments and the clock. */
export const listedFunctions = (
  'ABS AVG CEIL CEILING CHAR_LENGTH COALESCE CONCAT COUNT DATE DATE_ADD DATE_FORMAT DATE_PART DATE_SUB DATE_TRUNC DATEDIFF DATETIME DAY EXTRACT FLOOR GREATEST ' +
  'IFNULL LEAST LEFT LENGTH LOWER LPAD LTRIM MAX MIN MOD MONTH NOW NULLIF REPLACE RIGHT ROUND RPAD RTRIM STRFTIME SUBSTR SUBSTRING SUM TO_CHAR TRIM UPPER YEAR'
).split(' ');

/** What may follow a table's name. Any other word there is its alias. */
const AFTER_TABLE =
  'WHERE ON JOIN INNER LEFT RIGHT FULL CROSS GROUP HAVING ORDER LIMIT OFFSET UNION INTERSECT EXCEPT'.split(
    ' ',
  );

/** They read tables or columns that the text does not name in the usual way. Quoted, they are plain names. */
const REFUSED_WORDS = ['TABLE', 'NATURAL', 'USING', 'STRAIGHT_JOIN', 'LATERAL', 'INTO'];

const OPERATORS = new Set([...'()<>=!+-*/%,.|&^~', '::']);

export interface SqlUse {
  /** Tables that subqueries read, each as its dotted parts. */
  tables: string[][];
  /** Every name that must be a column of the compared table or of one of `tables`. */
  columns: string[];
  /** Every name in the text, whatever its use. */
  names: string[];
  /** Names that stand for a whole table. Used as a value, one would be a whole row. */
  aliases: string[];
  /** Words taken for keywords. Some are not reserved, so a table could go by one of them. */
  keywords: string[];
}

/**
 * Finds what a condition or expression reads. It accepts a plain subset of SQL, in which every
 * name has a known use, and throws `SqlTextError` for anything else.
 */
export function analyseSql(sql: string, lexis: Lexis, extraFunctions: readonly string[]): SqlUse {
  const tokens = tokenize(sql, lexis);
  const functions = new Set([...listedFunctions, ...extraFunctions.map((name) => name.toUpperCase())]);
  const use: SqlUse = {
    tables: [],
    columns: [],
    names: tokens.filter(isName).map(({ text }) => text),
    aliases: [],
    keywords: [],
  };
  const refused = tokens.find((token) => isWord(token, ...REFUSED_WORDS));
  if (refused) throw new SqlTextError(`uses ${refused.text}`);
  /** Per open parenthesis: whether it holds a SELECT, and whether that is now listing its tables. */
  const scopes = [{ query: false, listingTables: false }];

  const readTable = (from: number): number => {
    const { parts, next } = readDotted(tokens, from);
    if (
      parts.length === 0 ||
      parts.length > 2 ||
      isSymbol(tokens[next], '(') ||
      isWord(tokens[from], 'ONLY')
    ) {
      throw new SqlTextError('reads from something other than a plainly named table');
    }
    use.tables.push(parts);
    const aliasAt = isWord(tokens[next], 'AS') ? next + 1 : next;
    const alias = tokens[aliasAt];
    if (!isName(alias) || (aliasAt === next && isWord(alias, ...AFTER_TABLE))) return next;
    if (isSymbol(tokens[aliasAt + 1], '(')) throw new SqlTextError("renames a table's columns");
    use.aliases.push(alias.text);
    return aliasAt + 1;
  };

  for (let index = 0; index < tokens.length;) {
    const [previous, token, following] = [tokens[index - 1], tokens[index], tokens[index + 1]];
    const scope = scopes.at(-1);
    if (!token || !scope) break;
    const upper = token.text.toUpperCase();

    const afterIsDistinct = isWord(previous, 'DISTINCT') && isWord(tokens[index - 2], 'IS', 'NOT');
    const opensTableList = scope.query && isWord(token, 'FROM') && !afterIsDistinct;
    if (opensTableList || isWord(token, 'JOIN') || (scope.listingTables && isSymbol(token, ','))) {
      scope.listingTables = true;
      index = readTable(index + 1);
    } else if (token.kind === 'symbol') {
      if (!OPERATORS.has(token.text)) throw new SqlTextError(`uses "${token.text}"`);
      if (token.text === '*' && selectsEverything(tokens, index))
        throw new SqlTextError('selects * instead of naming its columns');
      if (token.text === '.') throw new SqlTextError('has a dot that follows no name');
      if (token.text === '&' && isWord(previous, 'U')) throw new SqlTextError('uses Unicode escapes');
      if (token.text === '(') scopes.push({ query: false, listingTables: false });
      if (token.text === ')') scopes.pop();
      index++;
    } else if (token.kind === 'number' || token.kind === 'string') {
      if (token.kind === 'number' && isName(following) && following.start === token.end)
        throw new SqlTextError('has a name that starts with a digit');
      index++;
    } else if (
      isWord(previous, 'COLLATE') ||
      (token.kind === 'word' &&
        TYPES.has(upper) &&
        (isSymbol(previous, '::') || isWord(previous, 'AS', 'SIGNED', 'UNSIGNED')))
    ) {
      index++;
    } else if (
      isSymbol(following, '(') &&
      !(token.kind === 'word' && KEYWORDS_BEFORE_PARENTHESIS.has(upper))
    ) {
      if (token.kind !== 'word' || !functions.has(upper))
        throw new SqlTextError(`calls ${token.text}(), which is not a listed function`);
      index++;
    } else if (isKeyword(token) && !isSymbol(following, '.')) {
      if (upper === 'IN' && !isSymbol(following, '('))
        throw new SqlTextError('has IN without a list or subquery');
      use.keywords.push(token.text);
      if (upper === 'SELECT') scope.query = true;
      if (['SELECT', 'WHERE', 'GROUP', 'HAVING', 'ORDER', 'LIMIT'].includes(upper))
        scope.listingTables = false;
      index++;
    } else {
      const { parts, next } = readDotted(tokens, index);
      if (isSymbol(tokens[next], '('))
        throw new SqlTextError(`calls ${parts.join('.')}(), which is not a listed function`);
      if (isSymbol(previous, '::') || isWord(previous, 'AS'))
        throw new SqlTextError(`has "${token.text}" where a plain type is expected`);
      use.columns.push(parts.at(-1) ?? '');
      index = next;
    }
  }
  return use;
}

function isName(token: Token | undefined): token is Token {
  return token?.kind === 'word' || token?.kind === 'name';
}

function isKeyword({ kind, text }: Token): boolean {
  return (
    kind === 'word' &&
    (KEYWORDS.has(text.toUpperCase()) || KEYWORDS_BEFORE_PARENTHESIS.has(text.toUpperCase()))
  );
}

function readDotted(tokens: Token[], from: number): { parts: string[]; next: number } {
  const parts: string[] = [];
  let next = from;
  for (let token = tokens[next]; isName(token); token = tokens[next]) {
    parts.push(token.text);
    if (!isSymbol(tokens[++next], '.') || !isName(tokens[next + 1])) break;
    next++;
  }
  return { parts, next };
}

/** `COUNT(*)` and `EXISTS (SELECT * FROM …)` show no value. */
function selectsEverything(tokens: Token[], index: number): boolean {
  const previous = tokens[index - 1];
  if (isSymbol(previous, '(')) return !isWord(tokens[index - 2], 'COUNT');
  const alone = isWord(previous, 'SELECT') && isWord(tokens[index + 1], 'FROM');
  if (
    alone &&
    isWord(tokens[index - 3], 'EXISTS') &&
    !tokens.some((token) => isWord(token, 'UNION', 'INTERSECT', 'EXCEPT', 'GROUP', 'ORDER', 'DISTINCT'))
  )
    return false;
  return (
    isWord(previous, 'SELECT', 'DISTINCT', 'ALL') ||
    isSymbol(previous, ',', '.') ||
    isWord(tokens[index + 1], 'FROM') ||
    isSymbol(tokens[index + 1], ',', ')')
  );
}
