/** `max_allowed_packet` limits a statement, and also any value that a function makes, which then turns NULL with only a warning. */
import { type Batch, type Field, NULL_CELL } from '../../core/values/batch';
import { ValueLost } from '../row-error';
import { exceeds, overLimit } from '../shared/statement-limit';
import type { MysqlLink } from './link';

const RESULT_TOO_LARGE = 1301;
/** A packet must be smaller than the limit, and holds the command besides its text. */
const OVERHEAD = 8;

/** Whether a cell is NULL whose column can hold values of any length. */
function hasLongNull({ offsets, rows }: Batch, fields: readonly Field[]): boolean {
  return fields.some(({ column: { type, storage, expression } }, index) => {
    const isLong = /^(?:medium|long)(?:text|blob)$/.test(storage.base ?? '') || expression !== undefined;
    if (!isLong && type.kind !== 'geometry' && type.kind !== 'opaque') return false;
    for (let row = 0; row < rows; row++)
      if (offsets[(row * fields.length + index) * 2] === NULL_CELL) return true;
    return false;
  });
}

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
      // A digest does not show which of its cells were NULL.
      let mayHaveLost = sql.includes('SHA2(') && fields.every(({ column }) => column.type.kind === 'integer');
      for await (const batch of link.rows(sql, fields, headings, everyRow)) {
        mayHaveLost ||= hasLongNull(batch, fields);
        yield batch;
      }
      const count = link.warningCount();
      // A user's own query answers as it would in any client.
      if (headings || count === 0) return;
      const warnings = await link.all<{ Code: number }>('SHOW WARNINGS');
      if (warnings.some(({ Code }) => Code === RESULT_TOO_LARGE)) {
        throw new ValueLost(
          `${label}: a value cannot be read, because it is longer than the server's max_allowed_packet. Raise that setting, or leave its column out.`,
        );
      }
      if (mayHaveLost && warnings.length < count) {
        throw new ValueLost(
          `${label}: the server gave more warnings than it lists, and one may be of a value that is longer than max_allowed_packet. Mend their cause, which SHOW WARNINGS numbers ${warnings[0]?.Code ?? 0}, or raise max_error_count.`,
        );
      }
    },
  };
}
