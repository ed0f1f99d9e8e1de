/** Puts an app's nodes in front of a user's SQL as WITH queries, so that nothing is created in the database. */
import { DatasetSql } from '../../connectors/shared/rules/dataset-sql';
import { type DatasetRules, errorsNodeSql, rulesNodeSql } from '../../connectors/shared/rules/generated-sql';
import { isDenied } from '../../core/access/policy';
import { nodeNames, sameName } from '../../core/apps/definition';
import { RowproofError } from '../../core/errors';
import { representedRules } from '../../core/rules/rule';
import type { Statement } from '../../core/sql/statement';
import { isSymbol, isWord, type Token } from '../../core/sql/tokens';
import type { AppReader } from './app-reader';
import { compileRules } from './dataset-rules';
import { guardedStatement, invalidSql, namedTable, refusal, refuseMaskedNames } from './guard-statement';

/** `rulesNode` is the SQL by which the errors node reads the rules node; by default, its name. */
export async function generatedSql(
  reader: AppReader,
  node: 'rules' | 'errors',
  rulesNode?: string,
): Promise<string> {
  const { source } = reader;
  const { datasets, rules, generated } = source.definition;
  const compiled: DatasetRules[] = [];
  for (const dataset of datasets) {
    const { rules: own, failure } = await compileRules(reader, dataset);
    // No findings would read as clean rows.
    if (failure !== null && node === 'errors')
      throw new RowproofError('TABLE_NOT_FOUND', `The validations could not be checked. ${failure}`);
    const shape = failure === null && own.length > 0 ? await reader.describe(dataset.table) : undefined;
    compiled.push({
      technicalId: dataset.technicalId,
      rules: own.filter(({ skipReason }) => skipReason !== 'overflow'),
      relation: shape && !isDenied(source.restrictions, shape) ? reader.relation(shape, dataset) : undefined,
    });
  }
  // The dialect is that of the server which answers. If none does, running the SQL says so.
  await reader.session().catch(() => undefined);
  const { dialect } = reader;
  if (node === 'errors') return errorsNodeSql(dialect, compiled, rulesNode ?? generated?.rules ?? '');
  return rulesNodeSql(dialect, compiled, rules.length - representedRules(rules).length);
}

/** Whether a WITH is followed by one of the words that make it a modifier, and not by a query of that name. */
function isRollupOrTies(tokens: Token[], index: number): boolean {
  const next = tokens[index + 1];
  return isWord(tokens[index], 'ROLLUP', 'TIES') && !isWord(next, 'AS') && !isSymbol(next, '(');
}

class Composer {
  /** By the name that the database will look up, each after those that it reads. */
  private readonly queries = new Map<string, { standsFor: string; sql: string }>();
  private readsSavedQuery = false;

  constructor(private readonly reader: AppReader) {}

  async compose(text: string, around: (sql: string) => string): Promise<string> {
    const statement = guardedStatement(this.reader, text);
    const sql = around(await this.provide(statement, []));
    if (this.queries.size === 0) return sql;
    const own = [...this.queries.values()].map((query) => query.sql).join(',\n');
    const { opening } = statement;
    if (!opening) return `WITH ${own}\n${sql}`;
    const clash = opening.names.find((name) => this.queries.has(name));
    if (clash === undefined)
      return `WITH ${opening.recursive ? 'RECURSIVE ' : ''}${own},\n${sql.slice(opening.start)}`;
    // Some databases would let a saved query see the inner one.
    if (this.readsSavedQuery)
      throw invalidSql(`The WITH defines "${clash}", which a saved query also needs. Give it another name.`);
    await this.refuseInnerWith(`gives a WITH query the name "${clash}" of a table that it reads`);
    return `WITH ${own}\nSELECT * FROM (${sql}) rowproof_result`;
  }

  /** Defines all that the statement reads, and returns its text. `within` are the saved queries that led here. */
  private async provide(statement: Statement, within: string[]): Promise<string> {
    const { source } = this.reader;
    let { sql } = statement;
    const { tokens } = statement;
    const isInner = (token: Token, index: number): boolean =>
      isWord(token, 'WITH') && (index > 0 || within.length > 0) && !isRollupOrTies(tokens, index + 1);
    if (tokens.some(isInner)) await this.refuseInnerWith('has a WITH inside a subquery or a saved query');
    for (const parts of statement.tables) {
      const [first, last] = [parts[0], parts.at(-1)] as [Token, Token];
      const name = this.reader.dialect.tableName(last);
      const node = parts.length === 1 && nodeNames(source.definition).find((own) => sameName(own, last.text));
      if (node) {
        await this.defineNode(name, node, statement, within);
      } else if (source.restrictions) {
        const shape = await namedTable(this.reader, parts);
        refuseMaskedNames(this.reader, statement, shape);
        const body = new DatasetSql(this.reader.dialect, this.reader.relation(shape)).standIn(false);
        // Without its schema, the name finds the stand-in.
        sql = sql.slice(0, first.start).padEnd(last.start) + sql.slice(last.start);
        if (!this.has(name, `table ${shape.label}`)) this.add(name, `table ${shape.label}`, body);
      }
    }
    return sql;
  }

  private async defineNode(name: string, node: string, reading: Statement, within: string[]): Promise<void> {
    const { reader } = this;
    const { datasets, queries, generated } = reader.source.definition;
    const dataset = datasets.find(({ technicalId }) => technicalId === node);
    const query = queries.find(({ technicalId }) => technicalId === node);
    if (dataset) refuseMaskedNames(reader, reading, await reader.describe(dataset.table));
    if (this.has(name, node)) return;

    if (dataset) {
      const relation = reader.relation(await reader.describe(dataset.table), dataset);
      this.add(name, node, new DatasetSql(reader.dialect, relation).standIn(true));
    } else if (query) {
      this.readsSavedQuery = true;
      if (within.includes(node))
        throw invalidSql(`Saved queries read each other in a circle: ${[...within, node].join(' → ')}.`);
      this.add(name, node, await this.provide(guardedStatement(reader, query.sql), [...within, node]));
    } else if (node === generated?.errors) {
      // Read in place, so that no WITH of the user's can stand in for it.
      const rules = `(${await generatedSql(reader, 'rules')})`;
      this.add(name, node, await generatedSql(reader, 'errors', rules), reader.dialect.materialized);
    } else {
      this.add(name, node, await generatedSql(reader, 'rules'));
    }
  }

  /** Such a WITH could read a table in place of its stand-in, which is what keeps a policy. */
  private async refuseInnerWith(because: string): Promise<void> {
    if (!this.reader.source.restrictions) return;
    await this.reader.session();
    if (this.reader.dialect.innerWithIsBlind) throw refusal(because);
  }

  private has(name: string, standsFor: string): boolean {
    const known = this.queries.get(name);
    if (known && known.standsFor !== standsFor)
      throw refusal(`reads two tables that are both named "${name}"`);
    return known !== undefined;
  }

  private add(name: string, standsFor: string, body: string, hint = ''): void {
    this.queries.set(name, { standsFor, sql: `${this.reader.dialect.base.quote(name)} AS ${hint}(${body})` });
  }
}

/**
 * The statement to run for a user's SQL. Throws if it does more than read, or reaches what the policy hides.
 * `around` puts SQL of our own, which is not judged, around one that opens with no WITH.
 */
export function composeQuery(reader: AppReader, sql: string, around = (own: string) => own): Promise<string> {
  return new Composer(reader).compose(sql, around);
}
