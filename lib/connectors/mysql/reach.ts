/** What a write sets off. The catalog lists only the foreign keys of tables on which the account has a grant. */
import { randomUUID } from 'node:crypto';
import { type BlindSpot, effectsOf } from '../../core/reconcile/reach';
import type { Lexis } from '../../core/sql/tokens';
import type { Reference, TableName, TableShape } from '../../core/table';
import { groupRows } from '../shared/group';
import type { Catalog } from '../shared/link';
import { readProjection } from '../shared/projection';
import { unlessRefused } from '../shared/reach';
import { tableSql } from '../shared/reads';
import { dialect, quoteText } from './dialect';
import { errorNumberOf } from './error-number';
import type { MysqlLink } from './link';
import { about, isNamed } from './names';

export const lexis: Lexis = {
  nameQuotes: { '`': '`' },
  stringQuotes: `'"`,
  backslashes: 'always',
  dollarQuotes: false,
};

interface ReferencePart extends TableName {
  id: string;
  column: string;
  referenced: string;
  onDelete: string | null;
  onUpdate: string | null;
}

/** InnoDB's flags for CASCADE and SET NULL. */
const ON_DELETE = 1 | 2;
const ON_UPDATE = 4 | 8;
const NO_SUCH_TABLE = 1146;

export function reachCatalog(
  link: MysqlLink,
): Pick<Catalog, 'references' | 'blindSpots' | 'projectionOf' | 'blindSpotsBeneath'> {
  const rows = async <T>(sql: string): Promise<T[]> => (await link.query(sql))[0] as T[];
  const { view: innodbKeys, spell } = link.flavour.innodbKeys;

  async function referencesWhere(condition: string): Promise<Reference[]> {
    const parts = await rows<ReferencePart>(
      `SELECT k.TABLE_SCHEMA AS \`schema\`, k.TABLE_NAME AS name, k.CONSTRAINT_NAME AS id, k.COLUMN_NAME AS \`column\`,
         k.REFERENCED_COLUMN_NAME AS referenced, CAST(r.DELETE_RULE AS CHAR) AS onDelete, CAST(r.UPDATE_RULE AS CHAR) AS onUpdate
       FROM information_schema.KEY_COLUMN_USAGE k LEFT JOIN information_schema.REFERENTIAL_CONSTRAINTS r
         ON r.CONSTRAINT_SCHEMA = k.CONSTRAINT_SCHEMA AND r.CONSTRAINT_NAME = k.CONSTRAINT_NAME AND r.TABLE_NAME = k.TABLE_NAME
       WHERE ${condition} ORDER BY k.ORDINAL_POSITION`,
    );
    return groupRows(parts, ({ schema, name, id }) => JSON.stringify([schema, name, id])).map((group) => {
      const referencedColumns = group.map(({ referenced }) => referenced);
      return {
        from: { schema: group[0].schema, name: group[0].name },
        columns: group.map(({ column }) => column),
        referencedColumns,
        ...effectsOf(group[0], referencedColumns),
      };
    });
  }

  /** Only an account that may read every table of a database, by any role or pattern, is told that one does not exist. */
  async function readsAllOf(schema: string): Promise<boolean> {
    const absent = tableSql(dialect, { schema, name: randomUUID() });
    return (await errorNumberOf(link, `SELECT 1 FROM ${absent}`)) === NO_SUCH_TABLE;
  }

  /** InnoDB's own list has every key on the server. Undefined when the account may not read it. */
  async function unseenKeys(table: TableShape, seen: Reference[]): Promise<[string, number][] | undefined> {
    const spelled = ({ schema, name }: TableName): string | undefined => spell(schema, name);
    const own = spelled(table);
    if (own === undefined) return undefined;
    const all = await unlessRefused(
      rows<{ child: string; flags: number }>(
        `SELECT FOR_NAME AS child, TYPE AS flags FROM information_schema.${innodbKeys} WHERE ${isNamed('REF_NAME', quoteText(own))}`,
      ),
    );
    const countSeen = (child: string): number =>
      seen.filter(({ from }) => spelled(from)?.toLowerCase() === child.toLowerCase()).length;
    return (
      all &&
      groupRows(all, ({ child }) => child)
        .filter((keys) => keys.length > countSeen(keys[0].child))
        .map((keys) => [keys[0].child.replace('/', '.'), keys.reduce((sum, { flags }) => sum | flags, 0)])
    );
  }

  return {
    async references(table) {
      const spelled = (name: string): string =>
        table.columns.find((column) => column.name.toLowerCase() === name.toLowerCase())?.name ?? name;
      // A key keeps the letter case in which it was declared.
      return (await referencesWhere(about(table, 'k.REFERENCED_'))).map((reference) => ({
        ...reference,
        referencedColumns: reference.referencedColumns.map(spelled),
        firedBy: reference.firedBy.map(spelled),
      }));
    },

    async blindSpots(table, seen): Promise<BlindSpot[]> {
      // A foreign key points only at indexed columns.
      const indexed = table.indexes.flatMap(({ columns }) => columns).filter(Boolean);
      const unseen = await unseenKeys(table, seen);
      if (unseen)
        return unseen.map(([child, flags]) => ({
          risk: `cascade to rows of "${child}" that this account cannot check`,
          cascades: (flags & ON_DELETE) !== 0,
          firedBy: flags & ON_UPDATE ? indexed : [],
        }));
      if (indexed.length === 0 || (await readsAllOf(table.schema))) return [];
      const risk = `cascade to tables of "${table.schema}" on which this account has no grant`;
      return [{ risk, cascades: true, firedBy: indexed }];
    },

    async projectionOf(view) {
      const [found] = await rows<{ definition: string | null }>(
        `SELECT VIEW_DEFINITION AS definition FROM information_schema.VIEWS WHERE ${about(view)}`,
      );
      return readProjection(found?.definition ?? '', lexis);
    },

    async blindSpotsBeneath(view) {
      const nearby = await referencesWhere(isNamed('k.REFERENCED_TABLE_SCHEMA', quoteText(view.schema)));
      const isKnown = await readsAllOf(view.schema);
      const mayFire = !isKnown || nearby.some(({ firedBy }) => firedBy.length > 0);
      return [
        {
          risk: `cascade from a table beneath the view "${view.label}"`,
          cascades: !isKnown || nearby.some(({ cascades }) => cascades),
          firedBy: mayFire ? view.columns.map(({ name }) => name) : [],
        },
      ];
    },
  };
}
