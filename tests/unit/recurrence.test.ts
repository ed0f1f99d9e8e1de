import { expect, test } from 'vitest';
import { recurrenceMarker } from '@/lib/core/history/recurrence';

const LENS = { keying: 'k', rules: 'r', scope: '' };
const identitiesOf = (rows: string[]) => Buffer.from(rows.map((row) => row.padEnd(6)).join(''));
const run = (day: number, found: string[], { reconciled = undefined, ...more } = {}) => ({
  ...LENS,
  startedAt: new Date(2026, 0, day),
  complete: true,
  found: async () => ({ identities: identitiesOf(found), reconciled }),
  ...more,
});
const fixed = (day: number) => ({ reconciled: { left: new Set(), at: new Date(2026, 0, day) } });

test.each([
  ['no earlier run', [], 'NEW'],
  ['a full run did not report it', [run(1, ['other'])], 'NEW'],
  ['the last run reported it', [run(1, ['row'])], 'PERSISTING'],
  ['it was reconciled', [run(1, ['row'], fixed(2))], 'BACK'],
  ['a later run found it equal', [run(2, []), run(1, ['row'])], 'BACK'],
  ['it came back, and was reported again', [run(3, ['row']), run(1, ['row'], fixed(2))], 'PERSISTING'],
  ['an older run was reconciled last', [run(2, ['row']), run(1, ['row'], fixed(3))], 'BACK'],
  [
    'a later run stopped at its limit',
    [run(2, ['other'], { complete: false }), run(1, ['row'])],
    'PERSISTING',
  ],
  ['a later run was filtered', [run(2, [], { scope: 'w' }), run(1, ['row'])], 'PERSISTING'],
  ['a later run tolerated it', [run(2, [], { rules: 'looser' }), run(1, ['row'])], 'PERSISTING'],
  [
    'a run with other rules reported it too, before a run found it equal',
    [run(3, []), run(2, ['row'], { rules: 'looser' }), run(1, ['row'])],
    'BACK',
  ],
  ['a full run cleared what a filtered one found', [run(2, []), run(1, ['row'], { scope: 'w' })], 'BACK'],
  ['the only earlier run was capped', [run(1, ['other'], { complete: false })], 'UNKNOWN'],
  ['the only earlier run was filtered', [run(1, [], { scope: 'w' })], 'UNKNOWN'],
])('when %s', async (_, earlier, mark) => {
  expect((await recurrenceMarker(LENS, earlier, identitiesOf(['zebra', 'row', 'apple'])))(1)).toBe(mark);
});
