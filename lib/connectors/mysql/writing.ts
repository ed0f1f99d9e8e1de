import type { Column } from '../../core/table';
import { undecodedOf } from '../../core/values/undecoded';
import type { Present } from '../../core/values/value';
import type { WriteLink } from '../shared/link';
import type { Statement } from '../shared/statement-limit';
import { type Stages, WriteDialect } from '../shared/write-dialect';
import { type MysqlDialect, quoteText } from './dialect';
import { exactText, valueSettings } from './flavour';

export class MysqlWriting extends WriteDialect {
  command: string;
  settings: string[];
  override begin = 'START TRANSACTION';

  constructor(override readonly base: MysqlDialect) {
    super(base);
    this.command = `${base.flavour.client} DATABASE < FILE`;
    this.settings = ['SET NAMES utf8mb4', ...valueSettings(base.flavour).map((setting) => `SET ${setting}`)];
    this.atOnce = base.flavour.atOnce;
  }

  beginRehearsal(table: string): string[] {
    return [this.begin, `SELECT 1 FROM ${table} WHERE FALSE FOR UPDATE`];
  }

  /**
   * InnoDB checks a key at once or never. So each table in turn is written last and checked, after the others were
   * written unchecked, and only the last turn is kept. That also holds the keys which the account may not see.
   */
  override async together(
    tables: Stages[],
    run: (statement: Statement) => Promise<void>,
    link: WriteLink,
  ): Promise<void> {
    await link.execute('SAVEPOINT rowproof_turn');
    for (const checked of tables) {
      await link.execute('ROLLBACK TO SAVEPOINT rowproof_turn');
      await link.execute('SET SESSION foreign_key_checks = 0');
      try {
        for (const statement of tables.filter((one) => one !== checked).flat(2)) await run(statement);
      } finally {
        await link.execute('SET SESSION foreign_key_checks = 1');
      }
      for (const statement of checked.flat()) await run(statement);
    }
  }

  override sameBytes(value: Present, { storage }: Column, ref: string): string | undefined {
    const undecoded = undecodedOf(value);
    return undecoded && undecoded.charset === storage.charset
      ? `HEX(${ref}) = '${undecoded.hex}'`
      : undefined;
  }

  override holds(column: Column, ref: string, value: Present): string[] | undefined {
    return ['json', 'geometry', 'opaque'].includes(column.type.kind)
      ? [`${exactText(this.base.flavour, this.base.select({ column }, ref))} = ${quoteText(value.value)}`]
      : super.holds(column, ref, value);
  }
}
