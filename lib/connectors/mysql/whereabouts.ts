import type { Whereabouts } from '../connector';
import { unlessRefused } from '../shared/reach';
import type { MysqlLink } from './link';

/** MariaDB has no UUID, so it is known by its machine, port and folder. SHOW passes over a name that a server lacks. */
export async function whereaboutsOf(link: MysqlLink): Promise<Whereabouts> {
  const rows = await link.all<{ Variable_name: string; Value: string }>(
    "SHOW VARIABLES WHERE Variable_name IN ('datadir', 'hostname', 'port', 'server_uid', 'server_uuid')",
  );
  const values = new Map(rows.map((row) => [row.Variable_name, row.Value]));
  const place = JSON.stringify([...values].sort());
  // A copy of its files has its UUID too. Above its counter, this number holds the second in which the server started.
  const [run] =
    (await unlessRefused(link.all<{ id: string }>('SELECT CAST(UUID_SHORT() >> 24 AS CHAR) AS id'))) ?? [];
  return { identities: [`${place} ${run?.id ?? ''}`, values.get('server_uuid') ?? place], home: '' };
}
