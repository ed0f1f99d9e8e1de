import { store, type Suite, type Transaction } from '../../store/client';
import { found } from '../inputs';

export async function findSuite(id: string, client: Transaction = store()): Promise<Suite> {
  return found(await client.suite.findUnique({ where: { id } }), 'suite', id);
}
