import type { Connector, QueryLimits, Session } from '../../connectors/connector';
import { connectorFor } from '../../connectors/registry';
import type { RuleDialect } from '../../connectors/shared/rules/dialect';
import { isDenied, isMasked, type Restrictions } from '../../core/access/policy';
import type { Dataset, Definition } from '../../core/apps/definition';
import type { QueryResult } from '../../core/apps/views';
import type { Endpoint } from '../../core/endpoint';
import { RowproofError } from '../../core/errors';
import type { Relation } from '../../connectors/shared/rules/dataset-sql';
import { columnOf, type ResolvedDataset } from '../../core/rules/compile';
import type { Column, TableEntry, TableName, TableShape } from '../../core/table';
import { countOf } from '../../core/wording';

/** An app, or a bare connection, as one role may read it. */
export interface AppSource {
  endpoint: Endpoint;
  label: string;
  restrictions: Restrictions | null;
  definition: Definition;
}

export function ruleDialectOf({ rules, label }: Connector): RuleDialect {
  if (rules) return rules;
  throw new RowproofError('INVALID_INPUT', `${label} has no SQL, which rules and queries need.`);
}

export function refuseDeniedTable(restrictions: Restrictions | null, table: TableName): void {
  if (!isDenied(restrictions, table)) return;
  throw new RowproofError(
    'PermissionDenied',
    `The data access policy does not let your role read the table "${table.name}".`,
  );
}

function keyOf(dataset: ResolvedDataset): (Column | undefined)[] {
  const { key, shape } = dataset;
  const named = (names: string[]): (Column | undefined)[] => names.map((name) => columnOf(dataset, name));
  if (key.length > 0) return named(key);
  if (shape.primaryKey.length > 0) return named(shape.primaryKey);
  const unique = shape.indexes.filter((index) => index.unique).map(({ columns }) => named(columns));
  return unique.find((columns) => columns.every((column) => column?.nullable === false)) ?? [];
}

/** One read-only session, opened when it is first needed and again after a cut-off result has ended it. */
export class AppReader {
  readonly connector: Connector;
  /** Once a session has opened, that of the server which answered. Read it after the table is described. */
  dialect: RuleDialect;
  private opened?: Promise<Session>;
  private closed = false;
  private readonly shapes = new Map<string, TableShape>();

  constructor(readonly source: AppSource) {
    this.connector = connectorFor(source.endpoint.engine);
    this.dialect = ruleDialectOf(this.connector);
  }

  async session(): Promise<Session> {
    if (this.closed) throw new RowproofError('CANCELLED', 'The read was stopped.');
    return (this.opened ??= this.open());
  }

  async query(sql: string, limits: QueryLimits): Promise<QueryResult> {
    const result = await (await this.session()).queries?.run(sql, limits);
    if (!result) throw new Error('A connector that has rules must run queries');
    if (result.truncated) await this.release();
    return result;
  }

  async describe(table: string | TableEntry): Promise<TableShape> {
    const session = await this.session();
    const name = typeof table === 'string' ? table : table.label;
    const shape =
      this.shapes.get(name) ??
      (await session.describeTable(typeof table === 'string' ? await session.findTable(table) : table));
    this.shapes.set(name, shape);
    return shape;
  }

  async resolve(dataset: Dataset): Promise<ResolvedDataset> {
    return { ...dataset, shape: await this.describe(dataset.table) };
  }

  /** Refuses a denied table. A masked key would show in the row id, so then rows go by their place. */
  relation(shape: TableShape, dataset?: Dataset): Relation {
    const { restrictions } = this.source;
    refuseDeniedTable(restrictions, shape);
    const visible = shape.columns.filter(({ name }) => !isMasked(restrictions, shape, name));
    if (dataset && shape.rowId) return { shape, visible, key: [shape.rowId] };
    const wanted = dataset ? keyOf({ ...dataset, shape }) : [];
    const key = wanted.flatMap((column) => (column && visible.includes(column) ? [column] : []));
    return { shape, visible, key: key.length === wanted.length ? key : [] };
  }

  async close(): Promise<void> {
    this.closed = true;
    await this.release();
  }

  private async open(): Promise<Session> {
    const { endpoint, label } = this.source;
    const session = await this.connector.open(endpoint, { access: 'read', label });
    this.dialect = session.queries?.dialect ?? this.dialect;
    return session;
  }

  private async release(): Promise<void> {
    const { opened } = this;
    this.opened = undefined;
    await opened?.then((session) => session.close()).catch(() => undefined);
  }
}

/** Runs `work`, stops its query on the server when time is up, and leaves no connection behind. */
export async function withReader<T>(
  source: AppSource,
  seconds: number,
  work: (reader: AppReader) => Promise<T>,
): Promise<T> {
  const reader = new AppReader(source);
  let timer: ReturnType<typeof setTimeout> | undefined;
  const message = `${source.label}: the query was stopped at its time limit of ${countOf(seconds, 'second')}.`;
  const late = new Promise<never>((_, reject) => {
    timer = setTimeout(() => reject(new RowproofError('QUERY_TIMEOUT', message)), seconds * 1000);
  });
  try {
    return await Promise.race([work(reader), late]);
  } finally {
    clearTimeout(timer);
    await reader.close();
  }
}
