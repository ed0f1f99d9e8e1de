import { store } from '../../store/client';

export async function isStoreReady(): Promise<boolean> {
  return store().$queryRaw`SELECT 1`.then(
    () => true,
    () => false,
  );
}
