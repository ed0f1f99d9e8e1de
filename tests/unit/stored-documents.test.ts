import { expect, test } from 'vitest';
import { emptyTally } from '@/lib/core/compare/tally';
import { definitionOf } from '@/lib/operations/entities/definition';
import { partitionTally } from '@/lib/operations/workflows/workflow';
import { differenceIn } from '@/lib/store/differences/lines';

const DEFINITION =
  '{"sourceTable":"a","targetTable":null,"key":["id"],"columnMapping":{"__proto__":"b"},"filter":null,"fieldFunctions":{}}';

test('a document leaves the store whole', () => {
  expect(JSON.stringify(definitionOf({ definition: DEFINITION }))).toBe(DEFINITION);
  const tally = JSON.stringify({ ...emptyTally(), tolerated: [undefined, 2] });
  expect(partitionTally({ tally }).tolerated).toEqual([0, 2]);
});

test.each([
  [DEFINITION.replace('["id"]', '"private"'), 'Entity.definition of e1, at key. '],
  ['{"private', 'Entity.definition of e1. '],
])('a damaged one is named, and not quoted: %s', (definition, named) => {
  const read = () => definitionOf({ id: 'e1', definition });
  expect(read).toThrow(`damaged document: ${named}`);
  expect(read).not.toThrow('private');
});

test('a difference must have its parts', () => {
  expect(() => differenceIn('\t{"type":"ROW_MISMATCH"}')).toThrow('damaged document: a Difference');
});
