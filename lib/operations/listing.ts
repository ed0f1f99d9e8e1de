import type { Page } from '../core/views';
import type { Prisma } from '../store/client';

export interface Paging {
  limit: number;
  offset: number;
}

export const oldestFirst: { createdAt?: 'asc'; id?: 'asc' }[] = [{ createdAt: 'asc' }, { id: 'asc' }];

interface Listable<Row> {
  findMany(query: object): Promise<Row[]>;
  count(query: object): Promise<number>;
}

/** One page of the rows that `findMany` would give for this query, and the number of them all. */
export async function readPage<Model, Query>(
  model: Model,
  query: Prisma.Exact<Query, Prisma.Args<Model, 'findMany'>>,
  { limit, offset }: Paging,
): Promise<Page<Prisma.Result<Model, Query, 'findFirstOrThrow'>>> {
  const table = model as Listable<Prisma.Result<Model, Query, 'findFirstOrThrow'>>;
  const all = query as { where?: object };
  const items = await table.findMany({ ...all, take: limit, skip: offset });
  return { items, total: await table.count({ where: all.where }) };
}
