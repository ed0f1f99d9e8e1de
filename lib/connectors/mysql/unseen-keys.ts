/** What the server lets on about the foreign keys of tables on which the account has no grant. */
import type { BlindSpot } from '../../core/reconcile/reach';
import type { TableShape } from '../../core/table';
import { unlessRefused } from '../shared/reach';
import { dialect, quoteText } from './dialect';
import type { MysqlLink } from './link';
import { isNamed } from './names';

interface InnodbKey {
  child: string;
  flags: number;
}

/** InnoDB's flags for CASCADE and SET NULL. */
const ON_DELETE = 1 | 2;
const ON_UPDATE_SET_NULL = 8;
const ON_UPDATE = 4 | ON_UPDATE_SET_NULL;

/**
 * The keys that point at `database/table`, or with no table at any of that database, from InnoDB's own list of every
 * key on the server. Undefined when the account may not read it, or the name's spelling there is not known.
 */
export async function innodbKeysTo(
  link: MysqlLink,
  parent: string | undefined,
): Promise<InnodbKey[] | undefined> {
  if (parent === undefined) return undefined;
  const name = parent.endsWith('/') ? `LEFT(REF_NAME, CHAR_LENGTH(${quoteText(parent)}))` : 'REF_NAME';
  return unlessRefused(
    link.all<InnodbKey>(
      `SELECT FOR_NAME AS child, TYPE AS flags FROM information_schema.${link.flavour.innodbKeys.view} WHERE ${isNamed(name, quoteText(parent))}`,
    ),
  );
}

/** What those keys do between them, when any of `columns` may be the ones that they point at. */
export async function effectsOfKeys(
  link: MysqlLink,
  keys: InnodbKey[],
  columns: string[],
): Promise<Omit<BlindSpot, 'risk'>> {
  const having = (some: InnodbKey[], flag: number): InnodbKey[] => some.filter(({ flags }) => flags & flag);
  const fired = having(keys, ON_UPDATE);
  const effects = { cascades: having(keys, ON_DELETE).length > 0, firedBy: fired.length > 0 ? columns : [] };
  const chain = new Map(fired.map((key) => [JSON.stringify(key), key]));
  for (const { child, flags } of chain.values()) {
    const further = flags & ON_UPDATE_SET_NULL ? undefined : await innodbKeysTo(link, child);
    if (!further) return effects;
    for (const key of having(further, ON_UPDATE)) chain.set(JSON.stringify(key), key);
  }
  return { ...effects, follows: true };
}

/**
 * To prepare a write, MariaDB opens each table that it could cascade to, whatever the account may see, and those that
 * triggers use. This counts them. Undefined when the server does not do so, or the account may not make that write.
 */
export async function countOpened(
  link: MysqlLink,
  table: TableShape,
  rule: 'onDelete' | 'onUpdate',
): Promise<number | undefined> {
  const { prepare } = link.flavour.innodbKeys;
  if (!prepare) return undefined;
  const openedSoFar = async (): Promise<number> => {
    const sql =
      "SHOW SESSION STATUS WHERE Variable_name IN ('Table_open_cache_hits', 'Table_open_cache_misses')";
    return (await link.all<{ Value: string }>(sql)).reduce((sum, { Value }) => sum + Number(Value), 0);
  };
  const openedBy = async (sql: string): Promise<number> => {
    const run = (): Promise<unknown> => link.query(`${prepare} rowproof_probe FROM ${quoteText(sql)}`);
    // The first use of a table also opens those that hold its statistics.
    await run();
    const before = await openedSoFar();
    await run();
    return (await openedSoFar()) - before;
  };
  const name = dialect.table(table);
  const column = dialect.quote(table.columns.find(({ generated }) => !generated)?.name ?? '');
  const write = rule === 'onDelete' ? `DELETE FROM ${name}` : `UPDATE ${name} SET ${column} = ${column}`;
  const opened = await unlessRefused(openedBy(`${write} WHERE 0`));
  // The read takes the write's place as the prepared statement.
  return opened && opened - (await openedBy(`SELECT 1 FROM ${name} WHERE 0`));
}
