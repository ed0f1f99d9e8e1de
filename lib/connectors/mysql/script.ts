import type { Dialect } from '../shared/dialect';
import { holdsAsKey, type ScriptWriter, scriptWriter } from '../shared/script';
import { quoteText } from './dialect';
import { exactText, type Flavour, valueSettings } from './flavour';

export function createScript(flavour: Flavour, dialect: Dialect): ScriptWriter {
  return scriptWriter(dialect, {
    command: `${flavour.client} DATABASE < FILE`,
    settings: ['SET NAMES utf8mb4', ...valueSettings(flavour).map((setting) => `SET ${setting}`)],
    holds: (column, ref, value) =>
      ['json', 'geometry', 'opaque'].includes(column.type.kind)
        ? [`${exactText(flavour, dialect.select({ column }, ref))} = ${quoteText(value.value)}`]
        : holdsAsKey(dialect, column, ref, value),
  });
}
