/** `max_allowed_packet` limits a statement, and also any value that a function makes, which then turns NULL with only a warning. */
import { ValueLost } from '../row-error';
import { exceeds, overLimit } from '../shared/statement-limit';
import type { MysqlLink } from './link';

const RESULT_TOO_LARGE = 1301;
/** A packet must be smaller than the limit, and holds the command besides its text. */
const OVERHEAD = 8;

export function guardPackets(link: MysqlLink, label: string): MysqlLink {
  const statementLimit = { bytes: link.packetBytes - OVERHEAD, name: 'max_allowed_packet' };
  const refuseLarge = (sql: string): void => {
    if (exceeds(sql, statementLimit)) throw overLimit(sql, statementLimit);
  };
  return {
    ...link,
    statementLimit,
    async execute(sql) {
      refuseLarge(sql);
      return link.execute(sql);
    },
    async *rows(sql, fields, headings, everyRow) {
      refuseLarge(sql);
      yield* link.rows(sql, fields, headings, everyRow);
      // A user's own query answers as it would in any client.
      if (headings || !link.warned()) return;
      const [warnings] = await link.query('SHOW WARNINGS');
      if ((warnings as { Code: number }[]).some(({ Code }) => Code === RESULT_TOO_LARGE)) {
        throw new ValueLost(
          `${label}: a value cannot be read, because it is longer than the server's max_allowed_packet. Raise that setting, or leave its column out.`,
        );
      }
    },
  };
}
