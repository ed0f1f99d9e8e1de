import { randomUUID } from 'node:crypto';
import { expect, test } from 'vitest';
import { IdMap } from '@/lib/core/reconcile/id-map';
import { Spool } from '@/lib/engine/repair/spool';

test.each([0, 3, 30_000])('a spool gives its %i entries back in either order', (length) => {
  const entries = Array.from({ length }, (_, index) => ({ index, text: 'é😀\n",\ud800' }));
  for (const order of [undefined, 'backwards'] as const) {
    const spool = new Spool();
    for (const entry of entries) spool.push(entry);
    expect([...spool.drain(order)].flat()).toEqual(order ? entries.toReversed() : entries);
  }
});

test('an id map tells every two ids apart, whatever their form', () => {
  const counted = Array.from({ length: 300 }, (_, number) => `run${number.toString(16)}`);
  const ids = [...counted, randomUUID(), '', '0', 'run', 'runx', 'runx0', 'runA'];
  const map = new IdMap<{ id: string }>();
  for (const id of [...ids, ...ids]) map.set(id, { id });
  for (const id of ['run1', 'absent']) map.set(id, undefined);
  expect(map.size).toBe(ids.length - 1);
  expect(ids.filter((id) => map.get(id)?.id !== id)).toEqual(['run1']);
});
