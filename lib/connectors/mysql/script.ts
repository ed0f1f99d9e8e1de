import { holdsAsKey, scriptWriter } from '../shared/script';
import { dialect, quoteText } from './dialect';
import { VALUE_SETTINGS } from './link';
import { BYTE_COLLATION } from './types';

export const script = scriptWriter(dialect, {
  command: 'mysql DATABASE < FILE',
  settings: ['SET NAMES utf8mb4', ...VALUE_SETTINGS.map((setting) => `SET ${setting}`)],
  holds: (column, ref, value) =>
    ['json', 'geometry', 'opaque'].includes(column.type.kind)
      ? [
          `CONVERT(${dialect.select({ column }, ref)} USING utf8mb4) COLLATE ${BYTE_COLLATION} = ${quoteText(value.value)}`,
        ]
      : holdsAsKey(dialect, column, ref, value),
});
