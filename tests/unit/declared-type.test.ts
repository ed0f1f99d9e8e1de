import { expect, test } from 'vitest';
import { declaredTypeOf } from '@/lib/core/types/declared-type';

test.each([
  ['size', { length: null, enumerated: true }, 'ENUM', undefined],
  ['string', { length: null, enumerated: true }, 'ENUM', undefined],
  ["enum('s','xl')", { length: 2, enumerated: true }, 'ENUM', 2],
  ['name', { length: null }, 'NAME', Infinity],
  ['VARYING CHARACTER(20)', { length: 20 }, 'VARYING CHARACTER', 20],
])('text of the type %s, with %j, is a %s of length %s', (nativeType, facts, name, length) => {
  const declared = declaredTypeOf({ nativeType, type: { kind: 'text', ...facts } });
  expect([declared.name, declared.length]).toEqual([name, length]);
});
