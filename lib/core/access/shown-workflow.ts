/** A workflow file without the values that it holds of masked columns. Unused and misspelt parts count too. */
import { isAlias, isMap, isNode, isPair, isScalar, parseDocument, type Scalar, visit } from 'yaml';
import { sides } from '../side';
import { loadWorkflow } from '../workflow/language/load';
import { hasLiteral, hidesColumn, quotesSecret, readsSecret, type Secrets, secretsNamedIn } from './literals';
import { MASK } from './mask';
import type { Restrictions } from './policy';

const ACCEPTED_VALUE = /^(?:source|target)_?value$/i;
/** Keys whose values are names and settings. */
const NO_VALUES =
  /^(?:fullyQualifiedName|target(?:Name|Schema|Database|PartitionSize\w+|\w+PerPartition)|\w*Validation|max\w+|tolerance|column\w*)$/;
const HEADING = ` What the data access policy hides from your role is shown as ${MASK}, and comments are left out.`;

/** A table's secrets go by the names that the file's own mappings give them, too. */
function secretsIn(yaml: string, restrictions: readonly (Restrictions | null)[]): Secrets[] {
  const named = restrictions.flatMap((own) => secretsNamedIn(yaml, own));
  if (named.length === 0) return [];
  const pairs = (loadWorkflow(yaml).workflow?.objects ?? []).flatMap((object) => object.columnMappings);
  return named.map((secrets) => {
    const renamed = pairs.filter((pair) => sides.some((side) => hidesColumn(secrets, pair[side])));
    const names = renamed.flatMap(({ source, target }) => [source, target]);
    return { ...secrets, columns: [...new Set([...secrets.columns, ...names])] };
  });
}

/** The file itself, unless it holds something to hide. */
export function shownWorkflow(yaml: string, restrictions: readonly (Restrictions | null)[]): string {
  const secrets = secretsIn(yaml, restrictions);
  if (secrets.length === 0) return yaml;
  const document = parseDocument(yaml.replace(/^\uFEFF+/, '').replace(/\r\n?/g, '\n'), {
    schema: 'failsafe',
    uniqueKeys: false,
  });
  if (document.errors.length > 0) return MASK;
  const hidden = new Set<Scalar>();
  const comments: (string | null | undefined)[] = [document.commentBefore, document.comment];

  visit(document, (_, node, path) => {
    if (!isNode(node)) return;
    comments.push(node.commentBefore, node.comment);
    const scalar = isAlias(node) ? node.resolve(document) : node;
    const [map, parent] = path.slice(-2);
    if (!isScalar(scalar) || (isPair(parent) && parent.key === node)) return;
    const [key, text] = [isPair(parent) ? String(parent.key) : '', String(scalar.value)];
    // A rule that picks its columns by pattern or by type may pick any.
    const column = isMap(map) ? map.get('column') : undefined;
    const isOnSecret = typeof column !== 'string' || secrets.some((one) => hidesColumn(one, column));
    const quotes = ACCEPTED_VALUE.test(key)
      ? isOnSecret
      : (isOnSecret && text.includes('col_name') && hasLiteral(text.replace(/"?\{\{.*?\}\}"?/g, ''))) ||
        (!NO_VALUES.test(key) && quotesSecret(text, secrets));
    if (quotes) hidden.add(scalar);
  });
  const telling = comments.some((text) => text && secrets.some((one) => readsSecret(text, one)));
  if (hidden.size === 0 && !telling) return yaml;

  for (const scalar of hidden) Object.assign(scalar, { value: MASK, type: 'QUOTE_DOUBLE' });
  visit(document, (_, node) => {
    if (isNode(node)) node.commentBefore = node.comment = null;
  });
  Object.assign(document, { commentBefore: HEADING, comment: null });
  return document.toString({ lineWidth: 0 });
}
