import { type ChildProcess, fork } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import { RowproofError } from '../core/errors';
import { packageRoot } from './package-root';

/** A child's first message: it is ready, or it says why it cannot be. */
export type Greeting = { url?: string } | { failure: string };

export function greetParent(greeting: Greeting): Promise<void> {
  return new Promise((resolve) =>
    process.send && process.connected ? process.send(greeting, () => resolve()) : resolve(),
  );
}

/** With this much room for young objects, most of a repair's rows are dead before the collector would copy them. */
const WORKER_YOUNG_MEGABYTES = 32;

function youngSpace(megabytes: number): string[] {
  return [`--min-semi-space-size=${megabytes}`, `--max-semi-space-size=${megabytes}`];
}

/** Threads that start later get the default room again. */
export function leaveThreadsSmall(): void {
  for (const flag of youngSpace(0)) setFlagsFromString(flag);
}

export function startChild(command: 'embedded-store' | 'worker'): {
  child: ChildProcess;
  ready: Promise<{ url?: string }>;
} {
  const child = fork(join(packageRoot, 'dist', 'cli.js'), [command], {
    env: { ...process.env, ROWPROOF_CHILD: '1' },
    execArgv: [...process.execArgv, ...(command === 'worker' ? youngSpace(WORKER_YOUNG_MEGABYTES) : [])],
  });
  // A message to a child that has just died is of no consequence.
  child.on('error', () => undefined);
  const ready = new Promise<{ url?: string }>((resolve, reject) => {
    child.once('message', (greeting: Greeting) =>
      'failure' in greeting ? reject(new RowproofError('UNAVAILABLE', greeting.failure)) : resolve(greeting),
    );
    child.once('exit', () =>
      reject(new RowproofError('UNAVAILABLE', `The ${command.replace('-', ' ')} could not start.`)),
    );
  });
  return { child, ready };
}

export async function stopChild(child: ChildProcess | undefined): Promise<void> {
  if (child?.exitCode !== null || child.signalCode !== null) return;
  const exited = once(child, 'exit');
  child.kill('SIGTERM');
  await exited;
}
