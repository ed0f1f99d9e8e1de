import { expect, it } from 'vitest';
import { followedBy } from '@/lib/core/wording';

it.each([
  ['relation "big" does not exist', 'relation "big" does not exist. Try again.'],
  ['The connection was lost.', 'The connection was lost. Try again.'],
])('a sentence can follow: %s', (message, joined) => {
  expect(followedBy(message, 'Try again.')).toBe(joined);
});
