/** One database's views, triggers and routines. */
import { groupBy } from '../../core/group-by';
import type { DeclaredTable, Routine } from '../../core/structure/inventory';
import { words } from '../shared/ddl';
import { unlessRefused } from '../shared/reach';
import { dialect, quoteText } from './dialect';
import type { MysqlLink } from './link';
import { isNamed } from './names';

interface TriggerRow {
  table: string;
  name: string;
  timing: string;
  event: string;
  body: string | null;
}

interface RoutineRow {
  name: string;
  kind: string;
  returns: string | null;
  traits: string;
  body: string | null;
}

const { quote } = dialect;

/** The routines are returned, and the others added to their tables. Those of the connection's own database are written without its name. */
export async function readPrograms(
  link: MysqlLink,
  schema: string,
  isHome: boolean,
  tables: Map<string, DeclaredTable>,
): Promise<Routine[]> {
  const within = (column: string): string => isNamed(column, quoteText(schema));
  const pathOf = (name: string): string => (isHome ? quote(name) : dialect.table({ schema, name }));

  /** The catalog loses the escapes within a body's strings, so such a body is asked for by itself. */
  async function createSql(
    kind: string,
    name: string,
    head: string,
    body: string | null,
  ): Promise<string | undefined> {
    if (!body || !/['"]/.test(body))
      return body ? `CREATE ${kind} ${pathOf(name)} ${head} ${body}` : undefined;
    const [shown = {}] =
      (await unlessRefused(link.all<object>(`SHOW CREATE ${kind} ${dialect.table({ schema, name })}`))) ?? [];
    const sql: unknown = Object.values(shown)[2];
    return isHome && typeof sql === 'string'
      ? sql.replace(/^CREATE DEFINER=(?:`[^`]*`|[^\s`])+/, 'CREATE')
      : undefined;
  }

  const views = await link.all<{ name: string; query: string | null; checks: string; security: string }>(
    `SELECT TABLE_NAME AS name, VIEW_DEFINITION AS query, CAST(CHECK_OPTION AS CHAR) AS checks, SECURITY_TYPE AS security
     FROM information_schema.VIEWS WHERE ${within('TABLE_SCHEMA')}`,
  );
  for (const { name, query, checks, security } of views) {
    const select = isHome
      ? query?.replace(/'(?:[^'\\]|\\.)*'|(?:`[^`]*`\.?)+/gs, (part) =>
          part.startsWith(`${quote(schema)}.`) ? part.slice(quote(schema).length + 1) : part,
        )
      : query;
    const text = select ? words(select, checks !== 'NONE' && `WITH ${checks} CHECK OPTION`) : null;
    const view = {
      text,
      createSql: text
        ? `CREATE OR REPLACE SQL SECURITY ${security} VIEW ${pathOf(name)} AS ${text}`
        : undefined,
    };
    Object.assign(tables.get(name) ?? {}, { view });
  }

  const triggers = await link.all<TriggerRow>(
    `SELECT EVENT_OBJECT_TABLE AS \`table\`, TRIGGER_NAME AS name, CAST(ACTION_TIMING AS CHAR) AS timing, CAST(EVENT_MANIPULATION AS CHAR) AS event, ACTION_STATEMENT AS body
     FROM information_schema.TRIGGERS WHERE ${within('EVENT_OBJECT_SCHEMA')} ORDER BY ACTION_ORDER, TRIGGER_NAME`,
  );
  for (const { table, name, timing, event, body } of triggers) {
    const events = event.split(',');
    tables.get(table)?.triggers.push({
      name,
      timing,
      events,
      body: body ?? '',
      text: body ? `${timing} ${event} ${body}` : null,
      createSql: await createSql(
        'TRIGGER',
        name,
        `${timing} ${events.join(' OR ')} ON ${pathOf(table)} FOR EACH ROW`,
        body,
      ),
      dropSql: `DROP TRIGGER ${pathOf(name)}`,
    });
  }

  const rows = await link.all<RoutineRow>(
    `SELECT ROUTINE_NAME AS name, CAST(ROUTINE_TYPE AS CHAR) AS kind, CAST(DTD_IDENTIFIER AS CHAR) AS returns, ROUTINE_DEFINITION AS body,
       CONCAT_WS(' ', IF(IS_DETERMINISTIC = 'YES', 'DETERMINISTIC', NULL), CAST(SQL_DATA_ACCESS AS CHAR), 'SQL SECURITY', CAST(SECURITY_TYPE AS CHAR)) AS traits
     FROM information_schema.ROUTINES WHERE ${within('ROUTINE_SCHEMA')} ORDER BY 1, 2`,
  );
  const parameters = groupBy(
    await link.all<{ routine: string; kind: string; mode: string; name: string; type: string }>(
      `SELECT SPECIFIC_NAME AS routine, CAST(ROUTINE_TYPE AS CHAR) AS kind, PARAMETER_MODE AS mode, PARAMETER_NAME AS name, CAST(DTD_IDENTIFIER AS CHAR) AS type
       FROM information_schema.PARAMETERS WHERE ${within('SPECIFIC_SCHEMA')} AND ORDINAL_POSITION > 0 ORDER BY ORDINAL_POSITION`,
    ),
    ({ kind, routine }) => `${kind} ${routine}`,
  );
  const routines: Routine[] = [];
  for (const { name, kind, returns, traits, body } of rows) {
    const own = parameters.get(`${kind} ${name}`) ?? [];
    const list = own.map((one) => words(kind === 'PROCEDURE' && one.mode, quote(one.name), one.type));
    const head = words(`(${list.join(', ')})`, returns ? `RETURNS ${returns}` : undefined, traits);
    routines.push({
      schema,
      name,
      label: isHome ? name : `${schema}.${name}`,
      kind: kind.toLowerCase(),
      signature: own.map(({ type }) => type),
      text: body ? `${head} ${body}` : null,
      createSql: kind.startsWith('PACKAGE') ? undefined : await createSql(kind, name, head, body),
      dropSql: `DROP ${kind} ${pathOf(name)}`,
    });
  }
  return routines;
}
