import type { Column } from '../../core/table';
import { undecodedOf } from '../../core/values/undecoded';
import type { Present } from '../../core/values/value';
import { WriteDialect } from '../shared/write-dialect';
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
