import type { Connector } from '../connector';
import { sqlSession } from '../shared/session';
import { createCatalog, lexis } from './catalog';
import { dialect } from './dialect';
import { lineagesOf } from './lineage';
import { connect } from './link';
import { queryProcess } from './query-process';
import { rules } from './rules';
import { script } from './script';

export const sqlite: Connector = {
  id: 'sqlite',
  label: 'SQLite',
  schemes: ['sqlite'],
  defaultPort: null,
  exampleUrl: 'sqlite:shop.db',
  exampleCondition: `"status" = 'PAID' AND id < 5000`,
  lexis,
  traits: {},
  digests: false,
  rules,
  script,
  async open(endpoint, options) {
    const link = await connect(endpoint, options);
    const queries = queryProcess(endpoint.database, options.label);
    return {
      ...sqlSession(link, createCatalog(link, options.label), dialect, options.label),
      lineages: () => Promise.resolve().then(() => lineagesOf(link, sqlite.lexis)),
      query: queries.query,
      close() {
        queries.end();
        return link.close();
      },
    };
  },
};
