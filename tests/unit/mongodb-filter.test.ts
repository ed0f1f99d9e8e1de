import { expect, it } from 'vitest';
import { readFilter } from '@/lib/connectors/mongodb/filter';

it.each([
  ['{}', []],
  ['{"a.b": {"$in": [{"$oid": "0123456789abcdef01234567"}]}, "c": "$where; --"}', ['a.b', 'c']],
  ['{"$or": [{"a": {"$not": {"$gt": {"$date": "2024-01-01"}}}}, {"$nor": [{"b": null}]}]}', ['a', 'b']],
  ['{"a": 1, "$and": [{"$expr": {"$gt": ["$a", "$b"]}}]}', undefined],
])('finds the fields that %s reads', (filter, paths) => expect(readFilter(filter)).toEqual(paths));

it.each([
  ["status = 'PAID'", 'must be a JSON object'],
  ['[{"a": 1}]', 'must be a JSON object'],
  ['{"$where": "true"}', 'no JavaScript'],
  ['{"$expr": {"\\u0024function": {"body": "", "args": [], "lang": "js"}}}', 'no JavaScript'],
  ['{"a": {"$elemMatch": {"$where": "true"}}}', 'no JavaScript'],
  ['{"a": {"$greater": 1}}', '"$greater"'],
  ['{"$sampleRate": 0.5}', '"$sampleRate"'],
  ['{"a": {"$in": 1}}', '$in'],
  ['{"$or": []}', 'one or more'],
  ['{"a": {"$oid": "12"}}', '$oid'],
  ['{"a": {"$date": "2024-02-30"}}', '$date'],
  ['{"a": {"$numberLong": "9223372036854775808"}}', '$numberLong'],
  ['{"a\\u0000": 1}', 'NUL'],
  [`${'{"a":'.repeat(200)}1${'}'.repeat(200)}`, 'nested'],
])('refuses filter %#', (filter, why) => expect(() => readFilter(filter)).toThrow(why));
