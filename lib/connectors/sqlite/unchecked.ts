/** A table's triggers, and the foreign keys that Rowproof checks where SQLite does not. */
import { isWord, tokenize } from '../../core/sql/tokens';
import { groupRows } from '../shared/group';
import type { WriteCatalog } from '../shared/link';
import { dialect } from './dialect';
import type { SqliteLink } from './link';

const KINDS = ['insert', 'update', 'delete'] as const;
const COMMENT = /--.*|\/\*[^]*?\*\//y;

export function uncheckedCatalog(
  link: SqliteLink,
): Pick<WriteCatalog, 'triggersOf' | 'whyTriggersFire' | 'parentKeys'> {
  const triggersOn = (table: string): { name: string; sql: string }[] =>
    link.query(
      "SELECT name, sql FROM sqlite_schema WHERE type = 'trigger' AND tbl_name = ? COLLATE NOCASE ORDER BY name",
      table,
    );

  return {
    async triggersOf(table) {
      return triggersOn(table.name).map(({ name, sql }) => {
        const event = tokenize(sql, dialect.lexis, COMMENT).find((token) =>
          isWord(token, 'INSERT', 'UPDATE', 'DELETE'),
        );
        return { name, kinds: KINDS.filter((kind) => kind === event?.text.toLowerCase()) };
      });
    },

    async whyTriggersFire(table) {
      const [trigger] = triggersOn(table.name);
      return (
        trigger && `it has the trigger "${trigger.name}", and SQLite cannot turn triggers off for one session`
      );
    },

    /** A key that names no columns points at its parent's primary key. */
    async parentKeys(table) {
      const parts = link.query<{ id: number; parent: string; column: string; referenced: string }>(
        `SELECT id, "table" AS parent, "from" AS "column",
           COALESCE("to", (SELECT name FROM pragma_table_info(f."table") WHERE pk = f.seq + 1)) AS referenced
         FROM pragma_foreign_key_list(?) f ORDER BY id, seq`,
        table.name,
      );
      return groupRows(parts, ({ id }) => String(id)).map((group) => ({
        child: dialect.table(table),
        parent: dialect.table({ ...table, name: group[0].parent }),
        parentName: group[0].parent,
        columns: group.map(({ column }) => column),
        referencedColumns: group.map(({ referenced }) => referenced),
      }));
    },
  };
}
