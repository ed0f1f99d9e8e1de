/** The least that a new SQL engine must write, here over PostgreSQL's link and catalog: it only reads, and has no LIMIT. */
import { createCatalog } from '@/lib/connectors/postgresql/catalog';
import { connect } from '@/lib/connectors/postgresql/link';
import { Dialect } from '@/lib/connectors/shared/dialect';
import { sqlSession } from '@/lib/connectors/shared/session';

class FetchDialect extends Dialect {
  override ordered({ type }, ref) {
    return type.kind === 'text' ? `${ref} COLLATE "C"` : ref;
  }

  override page(query, { orderBy, limit, offset }) {
    const ordered = super.page(query, { orderBy });
    return limit === undefined
      ? ordered
      : `${ordered} OFFSET ${offset ?? 0} ROWS FETCH NEXT ${limit} ROWS ONLY`;
  }
}

export const leastEngine = {
  label: 'PostgreSQL',
  readOnly: 'It is only read.',
  async open(endpoint, options) {
    const link = await connect(endpoint, options);
    function rows(sql, fields) {
      if (/\bLIMIT\b/.test(sql)) throw new Error(`This engine has no LIMIT: ${sql}`);
      return link.rows(sql, fields);
    }
    const { label } = options;
    return sqlSession({
      link: { ...link, rows },
      catalog: createCatalog(link, label),
      dialect: new FetchDialect(),
      label,
    });
  },
};
