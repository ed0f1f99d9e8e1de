import type { Lineage } from '../../core/access/lineage';
import type { TableName } from '../../core/table';
import { groupRows } from '../shared/group';
import { lineageOfGenerated, lineageOfView, namesUsedBy } from '../shared/lineage';
import { tokensOf } from '../shared/projection';
import { dialect } from './dialect';
import type { MysqlLink } from './link';
import { SYSTEM_SCHEMAS } from './names';

const NAMED = 'TABLE_SCHEMA AS `schema`, TABLE_NAME AS name';
const OWN = `TABLE_SCHEMA NOT IN ${SYSTEM_SCHEMAS}`;

const keyOf = ({ schema, name }: TableName): string => JSON.stringify([schema, name]);

/** Of the whole server, since a view may read any of its databases. Its definition is empty without SHOW VIEW. */
export async function lineagesOf(link: MysqlLink): Promise<Lineage[]> {
  const views = await link.all<TableName & { definition: string | null }>(
    `SELECT ${NAMED}, VIEW_DEFINITION AS definition FROM information_schema.VIEWS WHERE ${OWN}`,
  );
  const columns = await link.all<TableName & { column: string; place: number; expression: string | null }>(
    `SELECT ${NAMED}, COLUMN_NAME AS \`column\`, ORDINAL_POSITION AS place, CAST(GENERATION_EXPRESSION AS CHAR) AS expression
     FROM information_schema.COLUMNS WHERE ${OWN}
       AND (EXTRA LIKE '% GENERATED%' OR TABLE_NAME IN (SELECT TABLE_NAME FROM information_schema.VIEWS WHERE ${OWN}))
     ORDER BY ORDINAL_POSITION`,
  );
  const columnsOf = new Map(groupRows(columns, keyOf).map((group) => [keyOf(group[0]), group]));
  return [
    ...views.map((view) => {
      const own = columnsOf.get(keyOf(view)) ?? [];
      // Grants on some columns leave gaps, and an item of the definition is known only by its place.
      const isWhole = own.every(({ place }, index) => Number(place) === index + 1);
      const tokens = isWhole ? tokensOf(view.definition ?? '', dialect.lexis) : [];
      return lineageOfView({ ...view, columns: own.map(({ column }) => column), tokens });
    }),
    ...columns.flatMap(({ column, expression, ...table }) => {
      if (!expression) return [];
      // MySQL escapes the quotes in it once more, so only its quoted names are read.
      const names = expression.match(/`(?:[^`]|``)*`/g)?.join(' ');
      const uses = names === undefined ? [] : namesUsedBy(tokensOf(names, dialect.lexis));
      return lineageOfGenerated(table, { name: column, uses });
    }),
  ];
}
