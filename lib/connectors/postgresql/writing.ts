import type { Column } from '../../core/table';
import type { Present } from '../../core/values/value';
import { WriteDialect } from '../shared/write-dialect';
import { selectRows } from './arrays';
import { dialect } from './dialect';
import { SETTINGS } from './link';
import { quoteText } from './quote-text';

class PostgresWriting extends WriteDialect {
  command = 'psql -v ON_ERROR_STOP=1 -f FILE URL';
  settings = SETTINGS.map((setting) => `SET ${setting}`);
  override waitBriefly = ["SET LOCAL lock_timeout = '200ms'"];
  override updatesFromValues = true;
  override selectRows = selectRows;

  beginRehearsal(table: string): string[] {
    return [
      'BEGIN',
      // An account or a table that may not be locked by name leaves it to the write to find out.
      `DO ${quoteText(`BEGIN
        SET LOCAL lock_timeout = '1ms';
        SET CONSTRAINTS ALL IMMEDIATE;
        BEGIN LOCK TABLE ${table} IN ROW EXCLUSIVE MODE; EXCEPTION WHEN syntax_error_or_access_rule_violation THEN NULL; END;
      END`)}`,
    ];
  }

  /** Not every such type has an equality of its own. */
  override holds(column: Column, ref: string, value: Present): string[] | undefined {
    return ['json', 'array', 'geometry'].includes(column.type.kind)
      ? [`(${dialect.select({ column }, ref)})::text COLLATE "C" = ${quoteText(value.value)}`]
      : super.holds(column, ref, value);
  }
}

export const writing = new PostgresWriting(dialect);
