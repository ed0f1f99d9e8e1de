import { afterEach, describe, expect, test } from 'vitest';
import { dropDatabases, engines, series } from '../support/databases';
import { MENDED, pairOf } from '../support/engine';

afterEach(dropDatabases);

describe.each(engines)('on a %s target', (engine) => {
  const from = engine === 'mysql' ? 'postgresql' : 'mysql';
  /** Rows are VALUES text, or a count with the columns of row `n`. */
  const fill = (on, rows) =>
    rows ? [`INSERT INTO items ${Array.isArray(rows) ? series(on, ...rows) : `VALUES ${rows}`}`] : [];
  const tables = (columns, constraints, sourceRows, targetRows, ...later) =>
    pairOf(
      [`CREATE TABLE items (id INT PRIMARY KEY, ${columns})`, ...fill(from, sourceRows)],
      [
        `CREATE TABLE items (id INT PRIMARY KEY, ${columns}, ${constraints})`,
        ...fill(engine, targetRows),
        ...later,
      ],
      [from, engine],
    );

  describe('unique values resolve in one call', () => {
    test.each([
      ['VARCHAR(20)', "'ann'", "'bob'"],
      ['VARCHAR(20) NOT NULL', "'ann'", "'bob'"],
      ['CHAR(1) NOT NULL', "'a'", "'b'"],
      ['INT NOT NULL', '1', '2'],
      ['DECIMAL(6,2) NOT NULL', '1.25', '2.5'],
      ['DATE NOT NULL', "'2025-01-01'", "'2025-01-02'"],
    ])('a swap of %s', async (type, a, b) => {
      const pair = await tables(`v ${type}`, 'UNIQUE (v)', `(1, ${a}), (2, ${b})`, `(1, ${b}), (2, ${a})`);
      expect(await pair.mend()).toEqual(MENDED);
    });

    test('a swap within a constraint of two columns', async () => {
      const pair = await tables(
        'list INT NOT NULL, place INT NOT NULL',
        'UNIQUE (list, place)',
        '(1, 1, 1), (2, 1, 2), (3, 2, 1)',
        '(1, 1, 2), (2, 1, 1), (3, 2, 1)',
      );
      expect(await pair.mend()).toEqual(MENDED);
    });

    test.each([
      ['a chain longer than one transaction', [520, 'n, n + 1'], [520, 'n, n']],
      ['a chain in no order of keys', [100, 'n, (n * 37) % 101 + 1'], [100, 'n, (n * 37) % 101']],
      ['a ring', [100, 'n, n % 100 + 1'], [100, 'n, n']],
      [
        'a value that passes from a deleted row through an updated one',
        '(2, 10), (3, 20)',
        '(1, 10), (2, 20)',
      ],
    ])('%s', async (_, source, target) => {
      expect(await (await tables('v INT NOT NULL', 'UNIQUE (v)', source, target)).mend()).toEqual(MENDED);
    });

    test.each(['((lower(v)))', ...(engine === 'mysql' ? [] : ['(v) WHERE id < 9'])])(
      'a swap under a unique index on %s',
      async (index) => {
        const pair = await tables(
          'state INT NOT NULL, v VARCHAR(20) NOT NULL',
          'CHECK (state IN (1, 2))',
          "(1, 1, 'ann'), (2, 2, 'bob'), (3, 1, 'cy'), (4, 1, 'cy')",
          "(1, 2, 'bob'), (2, 1, 'ann'), (3, 1, 'cy')",
          `CREATE UNIQUE INDEX one_v ON items ${index}`,
        );
        expect(await pair.mend()).toEqual({
          skipped: [expect.stringMatching(/unique|duplicate/i)],
          left: ['MISSING_IN_TARGET 4'],
        });
      },
    );

    test('rows that follow a swapped value by ON UPDATE CASCADE keep their parent', async () => {
      const pair = await tables(
        'v INT',
        'UNIQUE (v)',
        '(1, 10), (2, 20)',
        '(1, 20), (2, 10)',
        'CREATE TABLE parts (id INT PRIMARY KEY, v INT, FOREIGN KEY (v) REFERENCES items (v) ON UPDATE CASCADE)',
        'INSERT INTO parts VALUES (1, 20), (2, 10)',
      );
      expect(await pair.mend()).toEqual(MENDED);
      expect(await pair.target.rows('SELECT v FROM parts ORDER BY id')).toEqual([['10'], ['20']]);
    });

    test('a value held by a row that stays is skipped, and the rest land', async () => {
      const pair = await tables(
        'v INT NOT NULL',
        'UNIQUE (v)',
        '(1, 10), (2, 10), (3, 30), (4, 40)',
        '(1, 10), (3, 40), (4, 30)',
      );
      expect(await pair.mend()).toEqual({
        skipped: [expect.stringMatching(/unique|duplicate/i)],
        left: ['MISSING_IN_TARGET 2'],
      });
    });
  });

  const parentKey = 'FOREIGN KEY (parent) REFERENCES items (id)';
  const closeRings = ['UPDATE items SET parent = 4 WHERE id = 2', 'UPDATE items SET parent = 5 WHERE id = 5'];

  describe.each(['parent INT', 'parent INT NOT NULL'])(
    'self-references on "%s" resolve in one call',
    (column) => {
      test('inserts of a chain whose parents come last', async () => {
        const pair = await tables(
          column,
          parentKey,
          [150, 'n, CASE WHEN n = 150 THEN n ELSE n + 1 END'],
          null,
        );
        expect(await pair.mend()).toEqual(MENDED);
      });

      test('inserts of cycles', async () => {
        const pair = await tables(
          column,
          parentKey,
          '(1, 2), (2, 3), (3, 1), (4, 5), (5, 4), (6, 6), (7, 1)',
          null,
        );
        expect(await pair.mend()).toEqual(MENDED);
      });

      describe.each(['', 'ON DELETE RESTRICT', 'ON DELETE CASCADE'])('with the rule "%s"', (rule) => {
        test('deletes of a chain whose parents come first', async () => {
          const pair = await tables(column, `${parentKey} ${rule}`, '(1, 1)', [
            60,
            'n, CASE WHEN n = 1 THEN n ELSE n - 1 END',
          ]);
          expect(await pair.mend()).toEqual(MENDED);
        });

        test('deletes of a cycle and of a row that points at itself', async () => {
          const pair = await tables(
            column,
            `${parentKey} ${rule}`,
            '(1, 1)',
            '(1, 1), (2, 1), (3, 2), (4, 3), (5, 1)',
            ...closeRings,
          );
          expect(await pair.mend()).toEqual(MENDED);
        });
      });

      test('a child moves from a deleted parent to an inserted one', async () => {
        const pair = await tables(column, parentKey, '(1, 1), (3, 9), (9, 1)', '(1, 1), (2, 1), (3, 2)');
        expect(await pair.mend()).toEqual(MENDED);
      });
    },
  );

  describe('cascades', () => {
    const withParts = (rule) =>
      tables(
        'v INT',
        'UNIQUE (v)',
        '(1, 1)',
        '(1, 1), (2, 2), (3, 3)',
        `CREATE TABLE parts (item INT, FOREIGN KEY (item) REFERENCES items (id) ${rule})`,
        'INSERT INTO parts VALUES (2)',
      );

    test.each(['ON DELETE CASCADE', 'ON DELETE SET NULL'])(
      'a delete that meets %s needs allowCascade',
      async (rule) => {
        const pair = await withParts(rule);
        expect(await pair.mend()).toEqual({
          skipped: [expect.stringMatching(/"parts".*allowCascade/)],
          left: ['MISSING_IN_SOURCE 2'],
        });
        expect(await pair.target.value('SELECT COUNT(item) FROM parts')).toBe('1');
        expect(await pair.mend({}, { allowCascade: true })).toEqual(MENDED);
        expect(await pair.target.value('SELECT COUNT(item) FROM parts')).toBe('0');
      },
    );

    test("a delete that a foreign key forbids is skipped with the database's reason", async () => {
      expect(await (await withParts('')).mend({}, { allowCascade: true })).toEqual({
        skipped: [expect.stringMatching(/foreign key/i)],
        left: ['MISSING_IN_SOURCE 2'],
      });
    });

    test('a delete takes a row of its own table with it only with allowCascade', async () => {
      const pair = await tables(
        'parent INT',
        `${parentKey} ON DELETE CASCADE`,
        '(2, 1)',
        '(1, NULL), (2, 1)',
      );
      expect(await pair.mend()).toEqual({
        skipped: [expect.stringContaining('allowCascade')],
        left: ['MISSING_IN_SOURCE 1'],
      });
      expect(await pair.mend({}, { allowCascade: true })).toEqual({
        skipped: [],
        left: ['MISSING_IN_TARGET 2'],
      });
    });

    test('an allowed cascade spares a subtree that the same call moves elsewhere', async () => {
      const pair = await tables(
        'parent INT',
        `${parentKey} ON DELETE CASCADE`,
        '(1, NULL), (3, 1), (4, 3)',
        '(1, NULL), (2, 1), (3, 2), (4, 3)',
      );
      expect(await pair.mend({}, { allowCascade: true })).toEqual(MENDED);
    });
  });

  test("a failing row is skipped with the database's reason while the rest land", async () => {
    const pair = await tables('v INT', 'CONSTRAINT not_17 CHECK (v <> 17)', [40, 'n, n'], null);
    expect(await pair.mend()).toEqual({
      skipped: [expect.stringContaining('not_17')],
      left: ['MISSING_IN_TARGET 17'],
    });
  });

  test('a generated column is never written, and follows what it is computed from', async () => {
    const pair = await pairOf(
      [
        'CREATE TABLE items (id INT PRIMARY KEY, v INT, twice INT)',
        'INSERT INTO items VALUES (1, 1, 2), (2, 2, 4), (3, 3, 7)',
      ],
      [
        'CREATE TABLE items (id INT PRIMARY KEY, v INT, twice INT GENERATED ALWAYS AS (v * 2) STORED)',
        'INSERT INTO items (id, v) VALUES (1, 9), (3, 3)',
      ],
      [from, engine],
    );
    expect(await pair.mend()).toEqual({
      skipped: [expect.stringContaining('the target computes')],
      left: ['ROW_MISMATCH 3 twice'],
    });
  });
});

describe('sequences', () => {
  test.each(['INT GENERATED ALWAYS AS IDENTITY', 'INT GENERATED BY DEFAULT AS IDENTITY', 'SERIAL'])(
    '%s takes the source key, and the notice says how to advance it',
    async (type) => {
      const pair = await pairOf(
        ['CREATE TABLE items (id INT PRIMARY KEY, v INT)', 'INSERT INTO items VALUES (1, 1), (50, 2)'],
        [`CREATE TABLE items (id ${type} PRIMARY KEY, v INT)`, 'INSERT INTO items (v) VALUES (1)'],
      );
      const { inserted, notices } = await pair.reconcile(await pair.compare());
      expect({ inserted, notices }).toMatchObject({
        inserted: 1,
        notices: [{ code: 'SEQUENCE_BEHIND', column: 'id' }],
      });

      await pair.target.run(/SELECT setval.*/.exec(notices[0].detail)[0]);
      expect(await pair.target.value('INSERT INTO items (v) VALUES (3) RETURNING id')).toBe('51');
      await pair.source.run('INSERT INTO items VALUES (7, 7)');
      expect(await pair.reconcile(await pair.compare())).toMatchObject({ inserted: 1, notices: [] });
    },
  );

  test('AUTO_INCREMENT takes the source key, zero included', async () => {
    const pair = await pairOf(
      ['CREATE TABLE items (id INT PRIMARY KEY)', 'INSERT INTO items VALUES (0), (50)'],
      ['CREATE TABLE items (id INT AUTO_INCREMENT PRIMARY KEY)'],
      ['postgresql', 'mysql'],
    );
    expect(await pair.mend()).toEqual(MENDED);
  });
});
