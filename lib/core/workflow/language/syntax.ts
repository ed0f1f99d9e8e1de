import { Composer, type CST, type ErrorCode, isScalar, Lexer, type ParsedNode, Parser } from 'yaml';
import { formatCount } from '../../wording';
import type { Findings } from './findings';
import { MAX_DEPTH, MAX_TOKENS } from './limits';

const QUOTE_IT = 'Put the value in single quotes.';

const ADVICE: Partial<Record<ErrorCode, string>> = {
  BLOCK_AS_IMPLICIT_KEY: 'Check the indentation of the next line, or quote a value that holds ": ".',
  MISSING_CHAR: 'Check the indentation and the quotes, here and on the lines above.',
  TAB_AS_INDENT: 'Indent with spaces.',
  BAD_DQ_ESCAPE: 'In single quotes, a backslash stands for itself.',
  BAD_SCALAR_START: QUOTE_IT,
  TAG_RESOLVE_FAILED: QUOTE_IT,
};

/** What copying leaves in a file, and YAML would either swallow or blame on something else. */
const STRAYS: [pattern: RegExp, message: string][] = [
  [/\0/, 'The file holds a NUL character. Save it as UTF-8 or UTF-16 text.'],
  [
    /^( *(?:- *)?(?:\w+:)?)[\u00A0\u2000-\u200B\u3000]/m,
    'This is a no-break or other special space, as web pages have. Type a plain space instead.',
  ],
  [/^```/m, 'This line is a Markdown fence, copied along with the file. Remove it.'],
];

/** Feeds the parser by hand, so that a file too dense or too deep is refused before it costs anything more. */
function tokensOf(text: string, findings: Findings): CST.Token[] {
  const parser = new Parser();
  const tokens: CST.Token[] = [];
  let count = 0;
  for (const lexeme of new Lexer().lex(text)) {
    tokens.push(...parser.next(lexeme));
    const refusal =
      (parser.stack.length > MAX_DEPTH && `Values may be nested at most ${MAX_DEPTH} deep.`) ||
      (++count > MAX_TOKENS &&
        `A file may have at most ${formatCount(MAX_TOKENS)} words and signs. Split it in two.`);
    if (refusal) {
      findings.error(parser.offset, refusal);
      return [];
    }
  }
  return [...tokens, ...parser.end()];
}

export function plainLines(yaml: string): string {
  return yaml.replace(/^\uFEFF+/, '').replace(/\r\n?/g, '\n');
}

/** The root of the file's one YAML document; undefined after an error. */
export function parseYaml(
  text: string,
  findings: Findings,
  { holds, needs }: { holds: string; needs: string },
): ParsedNode | undefined {
  for (const [pattern, message] of STRAYS) {
    const stray = pattern.exec(text);
    if (stray) findings.error(stray.index + (stray[1]?.length ?? 0), message);
  }
  const tokens = findings.hasErrors() ? [] : tokensOf(text, findings);
  // The library's own test for repeated keys takes quadratic time.
  const documents = [...new Composer({ uniqueKeys: false }).compose(tokens)];
  for (const { errors, warnings } of documents) {
    const unknownTags = warnings.filter(({ code }) => code === 'TAG_RESOLVE_FAILED');
    // What follows the first error is mostly the parser losing its way.
    for (const { pos, code, message } of [...errors.slice(0, 1), ...unknownTags])
      findings.error(pos[0], [`${message.slice(0, 200)}.`, ADVICE[code]].join(' ').trim());
  }
  if (findings.hasErrors()) return undefined;

  const [first, second] = documents.filter(
    ({ contents }) => contents && !(isScalar(contents) && contents.value === null),
  );
  if (second) findings.error(second.range[0], `A second YAML document starts here. A file holds ${holds}.`);
  if (!first) findings.error(0, `The file is empty. ${needs}`);
  return second ? undefined : (first?.contents ?? undefined);
}
