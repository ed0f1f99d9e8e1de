import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { formatJson, parseJson } from '@/lib/core/values/json';
import { formatList, jsonToList, listToJson, parseList } from '@/lib/core/values/list';

fc.configureGlobal({ seed: 1, numRuns: 1000 });

const canonical = (text) => formatJson(parseJson(text));

describe('JSON', () => {
  it('keeps its value, whatever its spacing and member order', () => {
    const reversed = (_, value) =>
      value && typeof value === 'object' && !Array.isArray(value)
        ? Object.fromEntries(Object.entries(value).reverse())
        : value;
    fc.assert(
      fc.property(fc.json({ stringUnit: 'binary' }), (text) => {
        expect(JSON.parse(canonical(text))).toEqual(JSON.parse(text));
        expect(canonical(JSON.stringify(JSON.parse(text), reversed, '\t'))).toBe(canonical(text));
      }),
    );
  });

  it.each([
    ['1.10', '1.1'],
    ['1E2', '100'],
    ['-0.0', '0'],
    ['"\\u00e9\\/"', '"é/"'],
    ['{"a":1,"a":2}', '{"a":2}'],
  ])('%s equals %s', (a, b) => expect(canonical(a)).toBe(canonical(b)));

  it.each([
    ['9007199254740993', '9007199254740992'],
    ['1e400', '1e401'],
    ['"1"', '1'],
    ['{"a":null}', '{}'],
    ['{"__proto__":1}', '{}'],
    ['[",",":"]', '[":",","]'],
  ])('%s differs from %s', (a, b) => expect(canonical(a)).not.toBe(canonical(b)));

  it('is not read from broken or bottomless text', () => {
    const texts = ['', '{', '[1,]', "{'a':1}", '01', 'NaN', '['.repeat(5000) + ']'.repeat(5000)];
    expect(texts.map(parseJson)).toEqual(texts.map(() => undefined));
  });
});

describe('a list', () => {
  const item = fc.option(
    fc.oneof(fc.string({ unit: fc.constantFrom(...'{},"\\ a\n🌳') }), fc.constant('NULL')),
  );
  const lists = fc.oneof(fc.array(item), fc.array(fc.array(item)));

  it('reads back as printed', () => {
    fc.assert(
      fc.property(lists, (items) => void expect(parseList(formatList(items))).toEqual({ bounds: '', items })),
    );
  });

  it('survives a trip through JSON', () => {
    const element = { kind: 'text', length: null };
    fc.assert(
      fc.property(
        lists,
        (items) => void expect(jsonToList(listToJson(items, element), element)).toEqual(items),
      ),
    );
  });

  it('keeps its bounds, and tells NULL from the word', () => {
    expect(parseList('[0:2]={NULL,"NULL",a}')).toEqual({ bounds: '[0:2]=', items: [null, 'NULL', 'a'] });
  });

  it.each(['', 'a', '{a', '{a}b', '{"a}'])('is not read from %s', (text) =>
    expect(parseList(text)).toBeUndefined(),
  );
});
