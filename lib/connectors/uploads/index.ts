import { UPLOADS } from '../../core/uploads/connection';
import type { Connector } from '../connector';
import { sqlite } from '../sqlite';
import { rules } from '../sqlite/rules';
import { shownSql } from './cells';

/** The built-in connection. Its endpoint names the local copy: SQL reads that as SQLite, and a comparison as files. */
export const uploads: Connector = {
  id: UPLOADS,
  label: 'Uploaded files',
  schemes: [UPLOADS],
  defaultPort: null,
  exampleUrl: '',
  exampleCondition: sqlite.exampleCondition,
  lexis: sqlite.lexis,
  traits: {},
  digests: false,
  rules: { ...rules, shown: shownSql },
  open: async (endpoint, options) => (await import('./session')).openSession(endpoint, options),
};
