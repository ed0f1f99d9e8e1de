import type { Connector } from '../connector';
import { queryServer } from '../shared/query';
import { sqlSession } from '../shared/session';
import { createCatalog } from './catalog';
import { dialect } from './dialect';
import { connect } from './link';
import { rules } from './rules';
import { script } from './script';

export const mysql: Connector = {
  id: 'mysql',
  label: 'MySQL',
  schemes: ['mysql'],
  defaultPort: 3306,
  exampleUrl: 'mysql://user:password@host:3306/database',
  exampleCondition: "`status` = 'PAID' AND id < 5000",
  lexis: { nameQuotes: { '`': '`' }, stringQuotes: `'"`, backslashes: 'always', dollarQuotes: false },
  traits: {},
  digests: true,
  rules,
  script,
  async open(endpoint, options) {
    const link = await connect(endpoint, options);
    return {
      ...sqlSession(link, createCatalog(link, options.label), dialect, options.label),
      query: (sql, limits) => queryServer(link, sql, limits),
    };
  },
};
