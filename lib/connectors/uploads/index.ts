import { UPLOADS } from '../../core/uploads/connection';
import type { Connector } from '../connector';
import { sqlite } from '../sqlite';
import { rules } from './cells';

/** The built-in connection. Its endpoint names the local copy: SQL reads that as SQLite, and a comparison as files. */
export const uploads: Connector = {
  ...sqlite,
  id: UPLOADS,
  label: 'Uploaded files',
  schemes: [UPLOADS],
  declaresNoTypes: true,
  readOnly:
    'The target of this run is an upload, which is never reconciled. Edit it as a dataset, or import it again.',
  exampleUrl: '',
  rules,
  open: async (endpoint, options) => (await import('./session')).openSession(endpoint, options),
};
