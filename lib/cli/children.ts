import { type ChildProcess, fork } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { RowproofError } from '../core/errors';
import { packageRoot } from './package-root';

/** A child's first message: it is ready, or it says why it cannot be. */
export type Greeting = { url?: string } | { failure: string };

export function greetParent(greeting: Greeting): Promise<void> {
  return new Promise((resolve) =>
    process.send && process.connected ? process.send(greeting, () => resolve()) : resolve(),
  );
}

export function startChild(command: 'embedded-store' | 'worker'): {
  child: ChildProcess;
  ready: Promise<{ url?: string }>;
} {
  const child = fork(join(packageRoot, 'dist', 'cli.js'), [command], {
    env: { ...process.env, ROWPROOF_CHILD: '1' },
    // With more room for young objects, a batch of rows is dead before the collector would have to copy it.
    execArgv: [...process.execArgv, ...(command === 'worker' ? ['--min-semi-space-size=32', '--max-semi-space-size=32'] : [])],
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
