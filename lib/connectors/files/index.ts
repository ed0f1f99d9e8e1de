import type { Connector } from '../connector';
import { FILE_ENGINE, fileOf } from './endpoint';

/** CSV, TSV, XLSX, JSON Lines and Parquet. A file is one table, which is only ever read. */
export const files: Connector = {
  id: FILE_ENGINE,
  label: 'Data file',
  schemes: ['file'],
  defaultPort: null,
  exampleUrl: 'export.csv',
  exampleCondition: '',
  lexis: { nameQuotes: { '"': '"' }, stringQuotes: "'", backslashes: 'never', dollarQuotes: false },
  traits: {},
  digests: false,
  open: async (endpoint, options) => (await import('./session')).openSession(fileOf(endpoint), options),
};
