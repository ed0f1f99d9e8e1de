import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { DateList } from '@/lib/core/causes/date-list';
import { RowSet } from '@/lib/core/causes/row-set';
import { briefly, causesOf, finderFor } from '../support/causes';

const count = <T>(length: number, make: (index: number) => T) =>
  Array.from({ length }, (_, index) => make(index));
type Random = (below: number) => number;
function seeded(state: number): Random {
  return (below) => {
    state = (Math.imul(state, 1_664_525) + 1_013_904_223) >>> 0;
    return Math.floor((state / 2 ** 32) * below);
  };
}
const ofPairs = (type: string, pairs: (string | null)[][], facts = {}) =>
  causesOf(
    { c: type },
    pairs.map(([from]) => [from]),
    pairs.map(([, to]) => [to]),
    facts,
  );

describe('a pattern is read from the exact values', () => {
  test.each([
    [
      'Timestamp',
      '2026-03-01 23:15:30.123456',
      '2026-03-02 01:15:30.123456',
      'TIME_SHIFT',
      'is exactly 2 hours later',
    ],
    [
      'TimestampTz',
      '0044-03-15 12:00:00+00 BC',
      '0044-03-15 06:30:00+00 BC',
      'TIME_SHIFT',
      'is exactly 5 hours 30 minutes earlier',
    ],
    ['Time', '23:30:00', '00:30:00', 'TIME_SHIFT', 'is exactly 1 hour later'],
    [
      'Timestamp',
      '2026-03-01 10:15:30.75',
      '2026-03-01 10:15:30',
      'ROUNDED',
      'is rounded down to the second',
    ],
    ['Timestamp', '2026-03-01 17:15:31', '2026-03-01 00:00:00', 'ROUNDED', 'is rounded down to the day'],
    [
      'Decimal',
      '90071992547409931.2371',
      '90071992547409931.2400',
      'ROUNDED',
      'is rounded to 2 decimal places',
    ],
    ['Decimal', '12.3489', '12.3400', 'ROUNDED', 'is rounded down to 2 decimal places'],
    ['Decimal', '90071992547409931.23', '9007199254740993123.00', 'SCALED', 'is multiplied by 100'],
    ['Decimal', '1234.00', '12.34', 'SCALED', 'is divided by 100'],
    ['Text', 'né 😀 cut here and there', 'né 😀 cut h', 'TRUNCATED', 'is cut at 10 characters'],
    ['Text', 'Straße', 'STRASSE', 'LETTER_CASE', 'differs only in letter case'],
    ['Text', ' Lyon\t', 'Lyon', 'WHITESPACE', 'differs only in leading or trailing whitespace'],
    ['Text', 'a\r\nb', 'a\nb', 'WHITESPACE', 'differs only in line endings'],
    ['Text', 'a  b', 'a\u00a0b', 'WHITESPACE', 'differs only in whitespace'],
    [
      'Text',
      'Zoë’s café',
      'ZoÃ«â€™s cafÃ©',
      'ENCODING',
      'has UTF-8 misread as Latin-1 (mojibake) on the target',
    ],
    ['Text', 'cafÃƒÂ©', 'café', 'ENCODING', 'has UTF-8 misread as Latin-1 (mojibake) on the source'],
    ['Text', 'Zoë’s café', 'Zoë’s cafÃ©', 'ENCODING', 'has UTF-8 misread as Latin-1'],
    ['Text', 'to 東京 now', 'to ? now', 'ENCODING', 'has `?` in place of lost characters'],
    ['Text', 'é 東京?', 'é ???', 'ENCODING', 'has `?` in place of lost characters'],
    ['Text', 'ok 😀', 'ok ????', 'ENCODING', 'has `?` in place of lost characters'],
    ['Text', 'ok 😀 then', 'ok ', 'ENCODING', 'ends where its first four-byte character'],
    ['Text', 'Dvořák', 'Dvorak', 'ENCODING', 'has lost its accents'],
    ['Text', 'C:\\new\\x', 'C:\newx', 'ESCAPES_LOST', 'lacks backslashes on the target'],
    ['Text', 'Suite  Air', 'Suite \\ Air', 'ESCAPES_LOST', 'lacks backslashes on the source'],
    ['Text', null, '', 'NULL_REPLACED', 'is NULL on the source and empty text on the target'],
    ['Integer', null, '0', 'NULL_REPLACED', 'is NULL on the source and `0` on the target'],
    ['Date', null, '1970-01-01', 'NULL_REPLACED', '`1970-01-01`'],
    ['Integer', '3000000001', '-1294967295', 'WRAPPED', 'as an integer of 32 bits'],
    ['Integer', '-2', '18446744073709551614', 'WRAPPED', 'as an integer of 64 bits'],
    ['Decimal', '70001.00', '4465', 'WRAPPED', 'as an integer of 16 bits'],
    [
      'Json',
      '{"b": 1, "a": [2]}',
      '"{\\"a\\":[2],\\"b\\":1}"',
      'DOUBLE_ENCODED',
      'as a JSON string, on the target',
    ],
    ['Json', '"[1]"', '[1]', 'DOUBLE_ENCODED', 'as a JSON string, on the source'],
    ['Bytes', 'AP8Q', btoa('AP8Q'), 'DOUBLE_ENCODED', 'as Base64 text'],
    ['Bytes', 'AP8Q', btoa('\\x00ff10'), 'DOUBLE_ENCODED', 'as hexadecimal text'],
    ['Bytes', btoa('ab'.repeat(40)), btoa('ab'.repeat(32)), 'TRUNCATED', 'is cut at 64 bytes'],
    ['Text', 'memo\0tail', 'memo', 'TRUNCATED', 'is cut at its first NUL character'],
    ['Text', 'memo\0tail', 'memotail', 'ENCODING', 'has lost its NUL characters'],
    ['Text', 'ведро', 'РІРµРґСЂРѕ', 'ENCODING', 'wrong character set (mojibake) on the target'],
    ['Text', 'ведро', 'âåäðî', 'ENCODING', 'wrong character set (mojibake) on the target'],
    ['Text', '中文', '涓\ue15f枃', 'ENCODING', 'wrong character set'],
  ])('in a single row: %s %j → %j is %s', async (type, from, to, cause, words) => {
    expect(await ofPairs(type, [[from, to]])).toMatchObject([
      { cause, column: 'c', count: 1, explanation: expect.stringContaining(words) },
    ]);
  });

  test.each([
    ['Timestamp', '2026-03-01 10:00:00.000001', '2026-03-01 12:00:00.000002'],
    ['Timestamp', '2026-03-01 10:00:00', '2026-03-01 10:17:23'],
    ['Date', '2026-03-01', '2026-03-04'],
    ['Decimal', '90071992547409931.23', '9007199254740993124.00'],
    ['Decimal', '0.99', '1.99'],
    ['Integer', '57', '100'],
    ['Integer', '42', '0'],
    ['Integer', '65536', '0'],
    ['Integer', '3000000001', '-1294967294'],
    ['Json', '[1]', '"[2]"'],
    ['Text', 'ведро', 'замок'],
    ['Text', 'Lyon', 'Lyo'],
    ['Text', 'Lyon', ''],
    ['Text', 'Lyon', null],
    ['Text', 'Lyon', 'Ly?n'],
    ['Text', null, 'Porto'],
    ['Boolean', 'true', 'false'],
    ['TimestampTz', '2024-01-01 00:00:00+00', '2024-01-01 02:00:00+02'],
  ])('and a near miss is unexplained: %s %j → %j', async (type, from, to) => {
    expect(briefly(await ofPairs(type, [[from, to]]))).toEqual(['UNEXPLAINED c 1']);
  });

  test.each([
    [
      'Decimal',
      (n) => [(n * 7.31).toFixed(2), (Math.round(n * 731 * 1.19) / 100).toFixed(2)],
      'is multiplied by 1.19',
    ],
    ['Integer', (n) => [String(n * 7919), String(Math.floor((n * 7919) / 60))], 'is divided by 60'],
    ['Integer', (n) => [String(n), String(-n)], 'is multiplied by -1'],
    ['Integer', (n) => [String((n % 4) + 1), String(((n % 4) + 1) * 2)], 'is multiplied by 2'],
    ['Float', (n) => [String(n * 0.07), String(n * 0.07 * 100)], 'is multiplied by 100'],
    ['Integer', (n) => [String(n * 1000 + 137 + n), String(n * 1000)], 'to a multiple of 1,000'],
    [
      'Decimal',
      (n) => [(n * 1.37 + 0.001).toFixed(3), String(Math.ceil(n * 1.37 + 0.001))],
      'is rounded up to a whole',
    ],
    ['Decimal', (n) => [`${n - 30}.${n}1`, String(n < 30 ? n - 31 : n - 30)], 'is rounded down to a whole'],
    ['Decimal', (n) => [`${n - 30}.${n}1`, String(n - 30)], 'is cut to a whole'],
    ['Decimal', () => ['0.99', '1.98'], 'is multiplied by 2'],
    [
      'Timestamp',
      (n) => [`${1950 + n}-01-01 10:30:00`, `${1950 + n}-01-01 10:00:00`],
      'is exactly 30 minutes earlier',
    ],
    ['Integer', (n) => [['1', '2', '3'][n % 3], ['100', '200', '999'][n % 3]], 'is mapped to other values'],
    ['Date', (n) => [`${1950 + n}-12-31`, `${1951 + n}-01-01`], 'is exactly 1 day later'],
    [
      'Timestamp',
      (n) => [`${1950 + n}-01-01 00:00:02.5`, `${1950 + n}-01-01 00:00:01.25`],
      'is exactly 1.25 seconds earlier',
    ],
    [
      'Text',
      (n) => [
        `${'é'.repeat(n % 5)}abcdefghijkl${n}`,
        `${'é'.repeat(n % 5)}abcdefghijkl`.slice(0, 12 - (n % 5)),
      ],
      'is cut at 12 bytes',
    ],
    ['Text', (n) => [['Y', 'N'][n % 2], ['yes', 'no'][n % 2]], '(`N` → `no`, `Y` → `yes`)'],
    ['Text', (n) => [['NEW', 'PAID'][n % 2], ['N', 'P'][n % 2]], '(`PAID` → `P`, `NEW` → `N`)'],
    ['Boolean', (n) => [String(n % 2 === 0), String(n % 2 === 1)], 'is mapped to other values'],
    ['Date', (n) => [`${1950 + n}-12-31`, null], 'is NULL on the target'],
    ['Date', () => ['0000-00-00', null], 'is NULL on the target'],
    ['Text', (n) => [`code ${n % 6}`, null], 'is NULL on the target'],
    ['Text', (n) => [['a', 'b', 'c'][n % 3], ['1', '2', null][n % 3]], 'is mapped to other values'],
    ['Text', (n) => [`code ${n % 8}`, ['low', 'high'][n % 2]], 'is mapped to other values'],
    ['Text', (n) => [`name ${Math.min(n, 55)}`, 'unknown'], 'is always `unknown` on the target'],
    ['Integer', (n) => [String(2 ** 31 + n * 7919), '2147483647'], 'is always `2147483647`'],
    ['Integer', (n) => [String(128 + n), String(n - 128)], 'as an integer of 8 bits'],
    ['Text', (n) => [`${'x'.repeat(n)}\0${n}`, 'x'.repeat(n)], 'is cut at its first NUL character'],
    ['Text', (n) => [['café', 'Łódź'][n % 2], ['cafĂ©', 'Ĺ\x81ĂłdĹş'][n % 2]], 'wrong character set'],
  ])('in many rows: %s %s', async (type, pairOf, words) => {
    const facts = type === 'Float' ? { floatDigits: 14 } : {};
    const causes = await ofPairs(
      type,
      count(60, (index) => pairOf(index + 1)),
      facts,
    );
    expect(causes).toMatchObject([{ count: 60, explanation: expect.stringContaining(words) }]);
  });

  test.each([
    ['Integer', (n) => [String(n + 1), String((n + 1) * 2)], 'SCALED c 4'],
    ['Text', (n) => [`${n} Main Street`, `${n} M`], 'TRUNCATED c 4'],
  ])('in a few rows that all agree: %s %s', async (type, pairOf, cause) => {
    expect(briefly(await ofPairs(type, count(4, pairOf)))).toEqual([cause]);
  });

  test.each([
    ['Timestamp', (n) => [`${1800 + n}-01-01 10:00:00`, `${1800 + n}-01-01 10:0${(n % 7) + 1}:00`]],
    ['Integer', (n) => [String(n + 101), String((n + 101) * ((n % 8) + 2))]],
    [
      'Text',
      (n) => [`${n} is a remark that goes on`, `${n} is a remark that goes on`.slice(0, 10 + (n % 4))],
    ],
  ])('an amount that varies from row to row is no constant: %s %s', async (type, pairOf) => {
    for (const rows of [30, 200])
      expect(briefly(await ofPairs(type, count(rows, pairOf)))).toEqual([`UNEXPLAINED c ${rows}`]);
  });

  test('a constant offset is no factor, even where a rounded one would fit', async () => {
    const causes = await ofPairs(
      'Integer',
      count(400, (n) => [String(1000 + n), String(1001 + n)]),
    );
    expect(briefly(causes)).toEqual(['UNEXPLAINED c 400']);
  });

  test('a factor is found in every row of a long run', async () => {
    const causes = await ofPairs(
      'Integer',
      count(5000, (n) => [String(n + 1), String((n + 1) * 3)]),
    );
    expect(briefly(causes)).toEqual(['SCALED c 5000']);
  });

  test('one column can have several causes, and the rest stays unexplained', async () => {
    const causes = await ofPairs('Text', [
      ...count(30, (n) => [`A long remark number ${n}`, 'A long remark']),
      ...count(20, (n) => [`name ${n}`, `NAME ${n}`]),
      ...count(4, (n) => [`café ${n}`, `caf? ${n}`]),
      ...count(3, () => [null, 'N/A']),
      ...count(9, (n) => [`lost ${n}`, null]),
      ...count(8, (n) => [`reset ${n}`, 'none']),
      ...count(50, (n) => [`was ${n}`, `now ${n * 7}`]),
    ]);
    expect(briefly(causes)).toEqual([
      'TRUNCATED c 30',
      'LETTER_CASE c 20',
      'BECAME_NULL c 9',
      'CONSTANT_VALUE c 8',
      'ENCODING c 4',
      'NULL_REPLACED c 3',
      'UNEXPLAINED c 50',
    ]);
  });

  test('summer and winter time are two shifts', async () => {
    const pairs = count(50, (n) => [
      `${1970 + n}-06-01 10:00:00`,
      `${1970 + n}-06-01 1${n < 30 ? 2 : 1}:00:00`,
    ]);
    expect(briefly(await ofPairs('Timestamp', pairs))).toEqual(['TIME_SHIFT c 30', 'TIME_SHIFT c 20']);
  });

  test('swapped columns are one cause, beside what else differs in their rows', async () => {
    const source = count(9, (n) => [`${n}.50`, `${n + 20}.2`, `n${n}`]);
    const target = count(9, (n) => [`${n + 20}.20`, `${n}.5`, n < 2 ? `other ${n}` : `n${n}`]);
    const causes = await causesOf({ a: 'Decimal', b: 'Decimal', c: 'Text' }, source, target);
    expect(briefly(causes)).toEqual(['COLUMNS_SWAPPED a+b 9', 'UNEXPLAINED c 2']);
  });

  test("a value's backticks and control codes stay inside their quotation", async () => {
    const [{ explanation }] = await ofPairs(
      'Text',
      count(3, () => [null, 'a`b\u001b']),
    );
    expect(explanation).toBe('`c` is NULL on the source and `aˋb‹U+001B›` on the target in 3 rows.');
  });
});

test('odd values are judged too, and each cell gets exactly one cause', () => {
  const numbers = ['0', '-0', '1', '-10', '0.000', '1e-320', '1.5e+308', '9'.repeat(199), 'NaN', '-Infinity'];
  const times = [
    '0000-00-00 00:00:00',
    '2026-02-30',
    'infinity',
    '0001-01-01 00:00:00+14 BC',
    '294276-12-31 23:59:59.999999',
    '-838:59:59',
    '24:00:00',
  ];
  const texts = fc.string({ unit: fc.constantFrom(...'aA \\?é😀\0\n1.', '\ud83d'), maxLength: 4 });
  const columns = Object.entries({
    Float: fc.constantFrom(...numbers),
    Timestamp: fc.constantFrom(...times),
    Text: texts,
  }).map(([type, value]) =>
    fc.tuple(fc.constant(type), fc.array(fc.tuple(fc.option(value), fc.option(value)))),
  );
  return fc.assert(
    fc.asyncProperty(fc.oneof(...columns), async ([type, pairs]) => {
      const causes = await ofPairs(type, pairs, type === 'Float' ? { floatDigits: 14 } : {});
      expect(causes.reduce((sum, { count }) => sum + count, 0)).toBe(
        pairs.filter(([a, b]) => a !== b).length,
      );
    }),
    { seed: 5, numRuns: 600 },
  );
});

describe('missing rows', () => {
  const without = async (rows: number, missing: (id: number) => boolean) =>
    briefly(
      await causesOf(
        {},
        count(rows, () => []),
        count(rows, (index) => (missing(index + 1) ? undefined : [])),
      ),
    );

  test.each([
    ['a range', 100, (id) => id >= 40 && id <= 42, ['KEY_RANGE_MISSING 3']],
    ['the oldest rows', 100, (id) => id <= 10, ['KEY_RANGE_MISSING 10']],
    ['every row', 2, () => true, ['KEY_RANGE_MISSING 2']],
    ['the newest rows', 20, (id) => id > 18, ['NEWEST_ROWS_MISSING 2']],
    ['two neighbours', 100, (id) => id === 40 || id === 41, ['UNEXPLAINED 2']],
    ['every tenth, the last among them', 100, (id) => id % 10 === 0, ['UNEXPLAINED 10']],
    [
      'ranges, the newest and strays at once',
      1000,
      (id) => (id > 100 && id <= 150) || (id > 300 && id <= 310) || id > 980 || id % 222 === 0,
      ['KEY_RANGE_MISSING 60', 'NEWEST_ROWS_MISSING 20', 'UNEXPLAINED 4'],
    ],
  ])('%s', async (_, rows, missing, expected) => {
    expect(await without(rows, missing)).toEqual(expected);
  });
});

describe('random edits are unexplained', () => {
  const word = (random: Random) =>
    count(3 + random(12), () => 'abcdefghijklmnopqrstuvwxyz ABC'[random(30)]).join('') + 'x';
  const money = (cents: number) => `${Math.floor(cents / 100)}.${String(cents % 100).padStart(2, '0')}`;
  const time = (second: number) =>
    new Date((1.7e9 + second) * 1000).toISOString().slice(0, 19).replace('T', ' ');
  const status = (random: Random) => ['open', 'paid', 'shipped', 'void'][random(4)];

  /** Each makes a column's value; an edit draws another. */
  const columns: Record<string, [type: string, draw: (random: Random, row: number) => string | null]> = {
    amounts: ['Decimal', (random) => money(random(1_000_000))],
    'slightly changed amounts': ['Decimal', (random, row) => money(row * 7919 + 10_000 + random(9))],
    integers: ['Integer', (random) => String(random(100_000))],
    'small integers': ['Integer', (random) => String(1 + random(9))],
    texts: ['Text', word],
    times: ['Timestamp', (random) => time(random(30_000_000))],
    'slightly changed times': ['Timestamp', (random, row) => time(row * 9973 + random(5000))],
    dates: ['Date', (random) => time(random(30_000_000)).slice(0, 10)],
    statuses: ['Text', status],
    'statuses with NULL': ['Text', (random) => (random(5) === 0 ? null : status(random))],
    booleans: ['Boolean', (random) => String(random(2) === 0)],
  };

  function holds(edit: (random: Random, edits: number) => Promise<{ cause: string }[]>) {
    return fc.assert(
      fc.asyncProperty(
        fc.noBias(fc.integer()),
        fc.constantFrom(1, 2, 3, 5, 10, 40, 150),
        async (seed, edits) => {
          const random = seeded(seed);
          expect((await edit(random, edits)).filter(({ cause }) => cause !== 'UNEXPLAINED')).toEqual([]);
        },
      ),
      { seed: 5, numRuns: 60, endOnFailure: true },
    );
  }

  test.each(Object.keys(columns))('%s', (name) =>
    holds((random, edits) => {
      const [type, draw] = columns[name];
      const source = count(400, (row) => [draw(random, row), draw(random, row)]);
      const target = source.map((row) => [...row]);
      for (const part of [0, 1])
        for (const row of count(edits, () => random(400))) target[row][part] = draw(random, row);
      return causesOf({ a: type, b: type }, source, target);
    }),
  );

  test('scattered missing rows', () =>
    holds((random, edits) => {
      const missing = new Set(count(edits, () => random(400)));
      return causesOf(
        {},
        count(400, () => []),
        count(400, (row) => (missing.has(row) ? undefined : [])),
      );
    }));
});

describe('more differences than memory holds', () => {
  const text = (value: string) => ({ type: 'Text', value });
  const witness = {
    countRows: () => async () => undefined,
    endsBefore: async () => false,
    newerThanTarget: async () => undefined,
  };
  /** The rows of each cause, which are too many to print when they are wrong. */
  const digest = (rows: Iterable<number>) =>
    [...rows].reduce((hash, row) => (hash * 31 + row) % 1_000_003, 1);
  const expectMembers = async (finder, expected: Record<string, number[]>) =>
    expect(
      (await finder.conclude(witness)).causes
        .map(({ pattern, type, columns, rows }) => [
          `${pattern.cause} ${columns[0] ?? type}`,
          rows.length,
          digest(rows),
        ])
        .sort(),
    ).toEqual(
      Object.entries(expected)
        .map(([name, rows]) => [name, rows.length, digest(rows)])
        .sort(),
    );
  /** Takes each row's side and key. A row of both sides is equal. */
  function loneRows(rows: [side: 'source' | 'target' | 'both', key: string][]) {
    const keysOf = (side: string) => rows.filter(([has]) => has === side || has === 'both').length;
    const finder = finderFor([], { source: keysOf('source'), target: keysOf('target') });
    const place = { source: 0, target: 0 };
    for (const [side, key] of rows) {
      const type = side === 'source' ? 'MISSING_IN_TARGET' : 'MISSING_IN_SOURCE';
      if (side !== 'both') finder.add({ type, key: [['id', text(key)]], place: { ...place } }, 0);
      if (side !== 'target') place.source++;
      if (side !== 'source') place.target++;
    }
    return finder;
  }
  const keyOf = (n: number) => `key ${n}`.padEnd(400, '.');

  test.each([
    [100_000, 1],
    [500, 400],
  ])('each cause has exactly its rows: %i rows of %i columns', async (rows, width) => {
    const random = seeded(15);
    const word = () => `w${random(2 ** 30)}-${random(2 ** 30)}`.padEnd(90, 'x');
    const edits = Object.entries({
      LETTER_CASE: (from: string) => from.toUpperCase(),
      TRUNCATED: (from: string) => from.slice(0, 50),
      UNEXPLAINED: word,
    });
    const names = count(width, (index) => `c${index}`);
    const finder = finderFor(names, { source: rows, target: rows });
    const expected: Record<string, number[]> = {};
    for (let row = 0; row < rows; row++) {
      const columnDiffs = names.map((column) => {
        const [[cause, edit], from] = [edits[random(edits.length)], word()];
        (expected[`${cause} ${column}`] ??= []).push(row);
        return { column, sourceValue: text(from), targetValue: text(edit(from)) };
      });
      finder.add({ type: 'ROW_MISMATCH', key: [], columnDiffs }, 0);
    }
    await expectMembers(finder, expected);
  });

  test('a range is found and named long after the kept keys', async () => {
    const sideOf = (n: number) => ((n < 60_000 ? n % 2 : n > 60_000 && n <= 65_000) ? 'source' : 'both');
    const { causes } = await loneRows(count(70_000, (n) => [sideOf(n), keyOf(n)])).conclude(witness);
    expect(causes).toMatchObject([
      {
        pattern: { ranges: [{ first: [['id', text(keyOf(60_001))]], last: [['id', text(keyOf(65_000))]] }] },
        rows: { length: 5000 },
      },
      { pattern: { cause: 'UNEXPLAINED' }, rows: { length: 30_000 } },
    ]);
  });

  test('changed keys that are neighbours are all paired', async () => {
    const finder = loneRows(
      count(50_000, (n) => (n % 2 ? ['target', `${keyOf(n - 1)} `] : ['source', keyOf(n)])),
    );
    expect((await finder.conclude(witness)).causes).toMatchObject([
      { pattern: { cause: 'WHITESPACE' }, type: 'MISSING_IN_TARGET', rows: { length: 25_000 } },
      { pattern: { cause: 'WHITESPACE' }, type: 'MISSING_IN_SOURCE', rows: { length: 25_000 } },
    ]);
  });

  test('changed keys that are out of reach are unexplained, and no missing range', async () => {
    const { causes } = await loneRows([
      ...count(25_000, (n) => ['target', keyOf(n).toUpperCase()]),
      ...count(25_000, (n) => ['source', keyOf(n)]),
    ]).conclude(witness);
    expect(causes.map(({ pattern }) => pattern.cause)).toEqual([
      'LETTER_CASE',
      'LETTER_CASE',
      'UNEXPLAINED',
      'UNEXPLAINED',
    ]);
    const [source, target, ...rest] = causes.map(({ rows }) => [...rows]);
    expect(digest(source.map((row) => row - 25_000))).toBe(digest(target));
    expect(new Set([source, target, ...rest].flat()).size).toBe(50_000);
  });

  test('a set of rows gives back what it was given', () =>
    fc.assert(
      fc.property(
        fc.array(fc.oneof(fc.constant(0), fc.nat(3), fc.nat(2 ** 22)), { maxLength: 300, size: 'max' }),
        (gaps) => {
          let last = -1;
          const rows = gaps.map((gap) => (last += gap + 1));
          const set = new RowSet();
          for (const row of rows) set.add(row);
          expect([set.length, ...set]).toEqual([rows.length, ...rows]);
        },
      ),
      { seed: 15 },
    ));

  test('a list of dates gives back their exact text', () => {
    const dates = [
      '2026-03-01',
      '2000-01-01 00:00:00.000100',
      '9999-12-31T23:59:59.999999999+05:30',
      '0044-03-15 12:00:00+00 BC',
      '294276-12-31 23:59:59.999999',
      '-infinity',
    ].map((value, index) => [index * 7, { type: 'Timestamp', value }]);
    const list = new DateList();
    for (const [row, date] of dates) list.add(row, date);
    expect([...list]).toEqual(dates);
  });
});
