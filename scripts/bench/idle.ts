import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { withSite } from './with-site';

const SETTLE_SECONDS = 10;
const IDLE_SECONDS = 60;
/** The unit of the times in /proc. */
const TICKS_PER_SECOND = 100;

/** Linux's `ps` gives only whole seconds. */
function cpuSeconds(pid: string, shown: string): number {
  if (process.platform !== 'linux') return shown.split(':').reduce((sum, part) => sum * 60 + Number(part), 0);
  const fields = readFileSync(`/proc/${pid}/stat`, 'utf8')
    .replace(/^.*\) /, '')
    .split(' ');
  return (Number(fields[11]) + Number(fields[12])) / TICKS_PER_SECOND;
}

/** The user and system time of a process and its children. */
function cpuSecondsOfFamily(parent: number): number {
  return execFileSync('ps', ['-A', '-o', 'pid=,ppid=,time='], { encoding: 'utf8' })
    .split('\n')
    .map((line) => line.trim().split(/\s+/))
    .filter((fields) => fields.slice(0, 2).includes(String(parent)))
    .reduce((sum, [pid = '', , shown = '']) => sum + cpuSeconds(pid, shown), 0);
}

/** Counts processor time, which other work on the machine hardly changes. */
export async function benchIdle(): Promise<string[]> {
  const folder = mkdtempSync(join(tmpdir(), 'rowproof-bench-'));
  try {
    return await withSite(folder, '', async (call, { pid }) => {
      await call('/api/health');
      await setTimeout(SETTLE_SECONDS * 1000);
      const before = cpuSecondsOfFamily(pid);
      await setTimeout(IDLE_SECONDS * 1000);
      const share = (cpuSecondsOfFamily(pid) - before) / IDLE_SECONDS;
      return [
        `Idle on the embedded store, the site, the store and the worker take ${(share * 100).toFixed(1)}% of a core (limit 2%).`,
      ];
    });
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
