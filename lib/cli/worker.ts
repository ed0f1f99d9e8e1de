import { closeStore } from '../store/client';
import { migrate } from '../store/migrate';
import { secret } from '../store/settings';
import { startWorker } from '../worker/worker';
import { greetParent } from './children';
import { stopOnSignal } from './lifetime';
import { migrationsFolder, threadEntry } from './package-root';
import { loadSecret } from './secret-file';

export async function work(_flags: { config?: string } = {}): Promise<void> {
  await migrate(migrationsFolder);
  loadSecret('leave');
  secret();
  const worker = await startWorker(threadEntry);
  // Without its parent, a worker may have lost its store too; the queue hands its jobs on.
  if (process.env.ROWPROOF_CHILD === '1')
    process.on('disconnect', () => setTimeout(() => process.exit(0), 1000));
  stopOnSignal(() => worker.stop().then(closeStore));
  process.on('message', () => worker.wake());
  if (process.env.ROWPROOF_CHILD !== '1') console.log('The worker is ready.');
  await greetParent({});
}
