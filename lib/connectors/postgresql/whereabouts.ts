import { at } from '../../core/at';
import type { RowproofError } from '../../core/errors';
import type { Whereabouts } from '../connector';
import type { PostgresLink } from './link';

const DATABASE = `(SELECT oid FROM pg_database WHERE datname = current_database()), current_database()`;

/** The cluster's number outlives a restart, and a standby has it too. Its start is what every account may ask. */
export async function whereaboutsOf(link: PostgresLink): Promise<Whereabouts> {
  const rows = async <T extends object>(sql: string): Promise<T[]> => (await link.query<T>(sql, [])).rows;
  const { started, home } = at(
    await rows<{ started: string; home: string }>(
      `SELECT concat_ws(' ', extract(epoch FROM pg_postmaster_start_time()), ${DATABASE}) AS started,
         coalesce(current_schema(), '') AS home`,
    ),
    0,
  );
  const clusters = await rows<{ cluster: string }>(
    `SELECT concat_ws(' ', system_identifier, ${DATABASE}) AS cluster FROM pg_control_system()`,
  ).catch((error: RowproofError) => (error.code === 'QUERY_FAILED' ? [] : Promise.reject(error)));
  return { identities: [started, ...clusters.map(({ cluster }) => cluster)], home };
}
