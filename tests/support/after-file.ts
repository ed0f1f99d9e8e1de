/** Test files share a process, so each leaves it as it was. */
import { afterAll, vi } from 'vitest';

afterAll(() => {
  vi.unstubAllEnvs().useRealTimers().restoreAllMocks();
});
