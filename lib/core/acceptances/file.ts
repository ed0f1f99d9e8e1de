/** The accept file: `accept:` and a list of entries. */
import { LineCounter } from 'yaml';
import { z } from 'zod';
import { RowproofError } from '../errors';
import { quoteAll } from '../wording';
import { collectFindings, describeProblems, quoted } from '../workflow/language/findings';
import { readTree } from '../workflow/language/read';
import { parseYaml, plainLines } from '../workflow/language/syntax';
import { offsetAt, toTree } from '../workflow/language/tree';
import { type Acceptance, entrySchema, faultOf } from './entry';

/** A key that is left blank is an error: without it, its entry would cover more. */
const fileSchema = z.strictObject({ accept: z.array(entrySchema).max(50_000).nullable() });

/** Each entry's id is its line, such as "line 4". It throws an error that gives the line of each fault. */
export function readAcceptFile(yaml: string): Acceptance[] {
  const text = plainLines(yaml);
  const findings = collectFindings(text);
  const root = parseYaml(text, findings, { holds: 'one list', needs: 'It needs "accept:" and a list.' });
  const tree = root && toTree(root, findings);
  const file =
    tree && !findings.hasErrors()
      ? readTree(tree, fileSchema, findings, {
          whole: 'The file',
          unknownKey: (offset, key, known) =>
            findings.error(offset, `The key ${quoted(key)} is unknown. Known here: ${quoteAll(known)}.`),
        })
      : undefined;

  const lines = new LineCounter();
  for (const { index } of text.matchAll(/^|(?<=\n)/g)) lines.addNewLine(index);
  const taken = new Set<string>();
  const entries =
    (tree &&
      file?.accept?.map((entry, index) => {
        const [field, message] = faultOf(entry) ?? [];
        if (field) findings.error(offsetAt(tree, ['accept', index, field]), `"${field}" ${message}.`);
        const { line } = lines.linePos(offsetAt(tree, ['accept', index]));
        const id = taken.has(`line ${line}`) ? `line ${line}, entry ${index + 1}` : `line ${line}`;
        taken.add(id);
        return { ...entry, id };
      })) ??
    [];
  if (findings.hasErrors())
    throw new RowproofError('INVALID_INPUT', describeProblems(findings.list().errors));
  return entries;
}
