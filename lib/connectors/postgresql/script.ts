import { holdsAsKey, scriptWriter } from '../shared/script';
import { dialect } from './dialect';
import { quoteText } from './quote-text';
import { SETTINGS } from './link';

export const script = scriptWriter(dialect, {
  command: 'psql -v ON_ERROR_STOP=1 -f FILE URL',
  settings: SETTINGS.map((setting) => `SET ${setting}`),
  // Not every such type has an equality of its own.
  holds: (column, ref, value) =>
    ['json', 'array', 'geometry'].includes(column.type.kind)
      ? [`(${dialect.select({ column }, ref)})::text COLLATE "C" = ${quoteText(value.value)}`]
      : holdsAsKey(dialect, column, ref, value),
});
