import type { Page } from '../core/views';
import type { Prisma } from '../store/client';

export interface Paging {
  limit: number;
  offset: number;
}

export const oldestFirst: { createdAt?: 'asc'; id?: 'asc' }[] = [{ createdAt: 'asc' }, { id: 'asc' }];

export const byName: { name?: 'asc'; id?: 'asc' }[] = [{ name: 'asc' }, { id: 'asc' }];

type RowOf<Model, Query> = Prisma.Result<Model, Query, 'findFirstOrThrow'>;

interface Listable<Row> {
  findMany(query: object): Promise<Row[]>;
  count(query: object): Promise<number>;
}

/** One page of the rows that `findMany` would give for this query, and the number of them all. */
export async function readPage<Model, Query, View = RowOf<Model, Query>>(
  model: Model,
  query: Prisma.Exact<Query, Prisma.Args<Model, 'findMany'>>,
  { limit, offset }: Paging,
  toView: (row: RowOf<Model, Query>) => View | Promise<View> = (row) => row as View,
): Promise<Page<View>> {
  const table = model as Listable<RowOf<Model, Query>>;
  const all = query as { where?: object };
  const rows = await table.findMany({ ...all, take: limit, skip: offset });
  const total = await table.count({ where: all.where });
  return { items: await Promise.all(rows.map(async (row) => toView(row))), total };
}

export function pageFrom<T>(items: readonly T[], { limit, offset }: Paging): Page<T> {
  return { items: items.slice(offset, offset + limit), total: items.length };
}
