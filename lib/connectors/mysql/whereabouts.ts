import type { Whereabouts } from '../connector';
import type { MysqlLink } from './link';

/** MariaDB has no UUID, so it is known by its machine, port and folder. SHOW passes over a name that a server lacks. */
export async function whereaboutsOf(link: MysqlLink): Promise<Whereabouts> {
  const rows = await link.all<{ Variable_name: string; Value: string }>(
    "SHOW VARIABLES WHERE Variable_name IN ('datadir', 'hostname', 'port', 'server_uid', 'server_uuid')",
  );
  const values = new Map(rows.map((row) => [row.Variable_name, row.Value]));
  return { identities: [values.get('server_uuid') ?? JSON.stringify([...values].sort())], home: '' };
}
