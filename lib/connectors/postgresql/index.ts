import type { Connector } from '../connector';
import { queryServer } from '../shared/query';
import { sqlSession } from '../shared/session';
import { createCatalog } from './catalog';
import { dialect } from './dialect';
import { lineagesOf } from './lineage';
import { connect } from './link';
import { lexis } from './reach';
import { rules } from './rules';
import { script } from './script';
import { whereaboutsOf } from './whereabouts';

export const postgresql: Connector = {
  id: 'postgresql',
  label: 'PostgreSQL',
  schemes: ['postgresql', 'postgres'],
  parameters: ['channel_binding'],
  defaultPort: 5432,
  exampleUrl: 'postgresql://user:password@host:5432/database',
  exampleCondition: `"status" = 'PAID' AND id < 5000`,
  lexis,
  traits: {},
  digests: true,
  rules,
  script,
  async open(endpoint, options) {
    const link = await connect(endpoint, options);
    return {
      ...sqlSession(link, createCatalog(link, options.label), dialect, options.label),
      pool: link.pool,
      whereabouts: () => whereaboutsOf(link),
      lineages: () => lineagesOf(link),
      async query(sql, limits) {
        // Compiling the many expressions of a dataset's rules takes longer than running them.
        await link.execute('SET jit = off');
        return queryServer(link, sql, limits);
      },
    };
  },
};
