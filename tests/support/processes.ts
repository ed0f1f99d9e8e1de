import { execFileSync } from 'node:child_process';

export function childrenOf({ child }): { pid: number; command: string }[] {
  const lines = execFileSync('ps', ['-A', '-o', 'ppid=,pid=,args='], { encoding: 'utf8' }).split('\n');
  return lines
    .map((line) => line.trim().split(/\s+/))
    .filter(([parent]) => Number(parent) === child.pid)
    .map((words) => ({ pid: Number(words[1]), command: words.at(-1) }));
}
