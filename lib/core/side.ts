import { z } from 'zod';

export const sides = ['source', 'target'] as const;
export type Side = (typeof sides)[number];
export type Both<T> = Record<Side, T>;

export function bothSchema<T extends z.ZodType>(one: T): z.ZodObject<Both<T>> {
  return z.object({ source: one, target: one });
}

export function otherSide(side: Side): Side {
  return side === 'source' ? 'target' : 'source';
}

export function bothSides<T>(make: (side: Side) => T): Both<T> {
  return { source: make('source'), target: make('target') };
}

/** Waits for both sides even when one fails, so that no query outlives the call. */
export async function awaitBoth<T>(make: (side: Side) => Promise<T>): Promise<Both<T>> {
  const [source, target] = await Promise.allSettled([make('source'), make('target')]);
  if (source.status === 'rejected') throw source.reason;
  if (target.status === 'rejected') throw target.reason;
  return { source: source.value, target: target.value };
}
