/** The catalog leaves out what the account has no privilege on, and says nothing of having done so. */
import type { MysqlLink } from './link';

const NAME = '\\*|`(?:[^`]|``)*`';
const GRANT = new RegExp(`^(GRANT|REVOKE) (.+?) ON (${NAME})\\.(${NAME}) (?:TO|FROM) `);

/** Whether the account has any of the privileges on a whole database, or with a `table` on the whole of that. */
export type Holds = (privileges: string[], schema: string, table?: string) => boolean;

function unquote(name: string): string {
  return name.slice(1, -1).replaceAll('``', '`');
}

/** A grant on a database takes the wildcards of LIKE. */
function patternOf(database: string): RegExp {
  const spell = (part: string): string =>
    part === '%' ? '.*' : part === '_' ? '.' : part.slice(-1).replace(/[^\w\s]/, '\\$&');
  return new RegExp(`^${database.replace(/\\?[^]/g, spell)}$`, 's');
}

/** SHOW GRANTS takes in the account's active roles, as `information_schema` does not. */
export async function readGrants(link: MysqlLink): Promise<Holds> {
  const grants = (await link.all<Record<string, string>>('SHOW GRANTS')).flatMap((row) => {
    const [, verb, list = '', schema = '', table = ''] = GRANT.exec(Object.values(row)[0] ?? '') ?? [];
    if (!verb) return [];
    const isPattern = verb === 'GRANT' && table === '*';
    const pattern = isPattern ? patternOf(schema === '*' ? '%' : unquote(schema)) : undefined;
    // A privilege on some columns keeps its list, and so equals none that is asked for.
    const privileges = list.replace(/\((?:`[^`]*`|[^)`])*\)/g, '()').split(/, ?/);
    return {
      revokes: verb === 'REVOKE',
      privileges,
      isGlobal: schema === '*',
      pattern,
      schema: unquote(schema),
      table: table === '*' ? undefined : unquote(table),
    };
  });
  return (privileges, schema, table) =>
    privileges.some((privilege) => {
      const found = grants.filter(
        (grant) =>
          (grant.privileges.includes(privilege) || grant.privileges.includes('ALL PRIVILEGES')) &&
          (schema === '*' ? grant.isGlobal : (grant.pattern?.test(schema) ?? grant.schema === schema)) &&
          (grant.table === undefined || grant.table === table),
      );
      const isRevoked = found.some(({ revokes }) => revokes);
      return found.some(({ revokes, isGlobal }) => !revokes && !(isGlobal && isRevoked));
    });
}
