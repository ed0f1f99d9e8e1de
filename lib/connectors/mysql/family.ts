/** MySQL and MariaDB take each other's URLs, so a session is made for whichever of them answers. */
import { createCatalog as createMariadbCatalog } from '../mariadb/catalog';
import { dialect as mariadbDialect } from '../mariadb/dialect';
import { flavour as mariadb } from '../mariadb/flavour';
import type { Connector } from '../connector';
import type { Dialect } from '../shared/dialect';
import type { Catalog } from '../shared/link';
import { queryServer } from '../shared/query';
import { sqlSession } from '../shared/session';
import { createCatalog } from './catalog';
import { dialect as mysqlDialect } from './dialect';
import type { Flavour } from './flavour';
import { lineagesOf } from './lineage';
import { connect, type MysqlLink } from './link';
import { guardPackets } from './packets';
import { lexis } from './reach';
import { createRules } from './rules';
import { createScript } from './script';
import { whereaboutsOf } from './whereabouts';

function partsOf(flavour: Flavour): { dialect: Dialect; catalog(link: MysqlLink, label: string): Catalog } {
  return flavour === mariadb
    ? { dialect: mariadbDialect, catalog: createMariadbCatalog }
    : { dialect: mysqlDialect, catalog: createCatalog };
}

const open: Connector['open'] = async (endpoint, options) => {
  const link = guardPackets(await connect(endpoint, options), options.label);
  const { dialect, catalog } = partsOf(link.flavour);
  return {
    ...sqlSession(link, catalog(link, options.label), dialect, options.label),
    async peek(work) {
      await link.execute('SET TRANSACTION ISOLATION LEVEL read uncommitted');
      await link.execute('START TRANSACTION');
      return work().finally(() => link.execute('ROLLBACK'));
    },
    engine: link.flavour.id,
    whereabouts: () => whereaboutsOf(link),
    lineages: () => lineagesOf(link),
    query: (sql, limits) => queryServer(link, sql, limits),
  };
};

export function connectorOf(flavour: Flavour): Connector {
  const { id, label } = flavour;
  const { dialect } = partsOf(flavour);
  return {
    id,
    label,
    family: 'mysql',
    schemasAreDatabases: true,
    schemes: [id],
    defaultPort: 3306,
    exampleUrl: `${id}://user:password@host:3306/database`,
    exampleCondition: "`status` = 'PAID' AND id < 5000",
    lexis,
    traits: {},
    digests: true,
    rules: createRules(flavour, dialect),
    script: createScript(flavour, dialect),
    open,
  };
}
