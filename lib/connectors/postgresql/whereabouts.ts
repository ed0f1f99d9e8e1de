import { at } from '../../core/at';
import type { Whereabouts } from '../connector';
import { unlessRefused } from '../shared/reach';
import type { PostgresLink } from './link';

const DATABASE = `(SELECT oid FROM pg_database WHERE datname = current_database()), current_database()`;

/** The cluster's number outlives a restart, and a standby has it too. Its start is what every account may ask. */
export async function whereaboutsOf(link: PostgresLink): Promise<Whereabouts> {
  const { started, home } = at(
    await link.all<{ started: string; home: string }>(
      `SELECT concat_ws(' ', extract(epoch FROM pg_postmaster_start_time()), ${DATABASE}) AS started,
         coalesce(current_schema(), '') AS home`,
    ),
    0,
  );
  const sql = `SELECT concat_ws(' ', system_identifier, ${DATABASE}) AS cluster FROM pg_control_system()`;
  const clusters = (await unlessRefused(link.all<{ cluster: string }>(sql))) ?? [];
  return { identities: [started, ...clusters.map(({ cluster }) => cluster)], home };
}
