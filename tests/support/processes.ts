import { execFileSync, spawnSync } from 'node:child_process';

export function childrenOf({ child }): { pid: number; command: string }[] {
  const lines = execFileSync('ps', ['-A', '-o', 'ppid=,pid=,args='], { encoding: 'utf8' }).split('\n');
  return lines
    .map((line) => line.trim().split(/\s+/))
    .filter(([parent]) => Number(parent) === child.pid)
    .map((words) => ({ pid: Number(words[1]), command: words.at(-1) }));
}

/** An orphan that has ended may stay listed, where nothing collects it. */
export function isAlive({ pid }) {
  return /^[^Z]/.test(
    spawnSync('ps', ['-o', 'stat=', '-p', String(pid)], { encoding: 'utf8' }).stdout.trim(),
  );
}
