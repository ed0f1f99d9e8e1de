import { setTimeout } from 'node:timers/promises';
import { ask } from './load';

const PAUSE_MS = 250;

export interface Watched<T> {
  result: T;
  seconds: number;
  /** The time and the peaks, in words. */
  text: string;
}

/** Times `work`, and samples the resident memory of a site and its worker meanwhile. */
export async function watched<T>(site: number, work: () => Promise<T>): Promise<Watched<T>> {
  const peaks = { site: 0, worker: 0 };
  const start = performance.now();
  const ended = work().then((result) => ({ result, seconds: (performance.now() - start) / 1000 }));
  // Its failure is met below.
  ended.catch(() => undefined);
  for (;;) {
    for (const line of (await ask(['ps', '-A', '-o', 'pid=,ppid=,rss=,args='])).split('\n')) {
      const [pid, parent, kilobytes, ...command] = line.trim().split(/\s+/);
      const isWorker = Number(parent) === site && command.at(-1) === 'worker';
      const name = Number(pid) === site ? 'site' : isWorker && 'worker';
      if (name) peaks[name] = Math.max(peaks[name], Math.round(Number(kilobytes) / 1024));
    }
    const timed = await Promise.race([ended, setTimeout(PAUSE_MS)]);
    if (!timed) continue;
    if (peaks.worker === 0) throw new Error('The site has no worker to measure');
    const text = `${timed.seconds.toFixed(1)} s, with the worker at ${peaks.worker} MB and the site at ${peaks.site} MB`;
    return { ...timed, text };
  }
}
