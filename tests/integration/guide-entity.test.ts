import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { filterOperations } from '@/lib/core/entity/filter';
import { fieldFunctionLabels, unpredictableTypes } from '@/lib/core/entity/field-functions';
import { dropDatabases } from '../support/databases';
import { MENDED, pairOf } from '../support/engine';

afterAll(dropDatabases);

const filterOf = (...clauses) => ({
  clauses: clauses.map(([column, operation, value]) => ({ column, operation, value })),
});

describe('the entity filter', () => {
  const statements = (timestamp) => [
    `CREATE TABLE items (id INT PRIMARY KEY, state VARCHAR(9), price DECIMAL(6,2), sold ${timestamp}, paid BOOLEAN)`,
    `INSERT INTO items VALUES (1, 'open', 9.50, '2025-01-01 00:00', TRUE), (2, 'OPEN', 10, '2025-01-02 00:00', FALSE),
      (3, 'reopened', 100, '2025-01-02 10:00', TRUE), (4, NULL, NULL, NULL, NULL)`,
  ];
  const copied = () => pairOf(statements('DATETIME'), statements('TIMESTAMP'));
  let pair;
  beforeAll(async () => {
    pair = await copied();
  });

  const cases = [
    ['state', 'Equal', 'open', [1]],
    ['price', 'Equal', '9.5', [1]],
    ['paid', 'Equal', true, [1, 3]],
    ['state', 'NotEqual', 'open', [2, 3]],
    ['price', 'Greater', 10, [3]],
    ['price', 'GreaterThan', '9.5', [2, 3]],
    ['price', 'GreaterEqual', 10, [2, 3]],
    ['price', 'GreaterThanOrEqual', 100, [3]],
    ['price', 'Less', 10, [1]],
    ['price', 'LessThan', 100, [1, 2]],
    ['price', 'LessEqual', 10, [1, 2]],
    ['price', 'LessThanOrEqual', 9.5, [1]],
    ['sold', 'Before', '2025-01-02', [1]],
    ['sold', 'After', '2025-01-02T01:00:00+01:00', [3]],
    ['state', 'Contains', 'pen', [1, 3]],
    ['state', 'NotContains', 'pen', [2]],
    ['state', 'StartsWith', 'open', [1]],
    ['state', 'EndsWith', 'ed', [3]],
    ['state', 'Regex', '^(re)?open', [1, 3]],
    ['state', 'In', ['OPEN', 'reopened'], [2, 3]],
    ['id', 'In', '1, 4', [1, 4]],
    ['price', 'NotIn', [10], [1, 3]],
    ['state', 'IsNull', null, [4]],
    ['state', 'IsNotNull', null, [1, 2, 3]],
  ];

  test.each(filterOperations)(
    '%s expects only the rows that meet it, and calls the others extra',
    async (operation) => {
      const own = cases.filter((one) => one[1] === operation);
      expect(own).not.toEqual([]);
      for (const clause of own) {
        const extra = [1, 2, 3, 4].filter((id) => !clause[3].includes(id));
        expect((await pair.compare({ filter: filterOf(clause) })).brief).toEqual(
          extra.map((id) => `EXTRA_IN_TARGET ${id}`),
        );
      }
    },
  );

  test('joins clauses by AND, applies within the WHERE conditions, and can be switched off', async () => {
    const filter = filterOf(['paid', 'Equal', true], ['price', 'Less', 50]);
    const queryOptions = { whereConditionSource: 'id < 4', whereConditionTarget: 'id < 4' };
    expect(
      (await pair.compare({ filter, queryOptions, columns: [], options: { strategy: 'DIGEST' } })).brief,
    ).toEqual(['EXTRA_IN_TARGET 2', 'EXTRA_IN_TARGET 3']);
    expect((await pair.compare({ filter, options: { applyEntityFilter: false } })).brief).toEqual([]);
  });

  test.each([
    [['price', 'Equal', 'cheap'], 'INVALID_INPUT'],
    [['state', 'Regex', '('], 'INVALID_INPUT'],
    [['absent', 'IsNull'], 'COLUMN_NOT_FOUND'],
  ])('%j is refused', async (clause, code) => {
    await expect(pair.compare({ filter: filterOf(clause) })).rejects.toMatchObject({ code });
  });

  test('excluded rows are never inserted, and are deleted only with deleteFilteredRows', async () => {
    const own = await copied();
    await own.target.run('DELETE FROM items WHERE id IN (1, 2)');
    const request = { filter: filterOf(['paid', 'Equal', true]) };
    expect(await own.mend(request)).toEqual({
      skipped: [expect.stringContaining('deleteFilteredRows')],
      left: ['EXTRA_IN_TARGET 4'],
    });
    expect(await own.mend(request, { deleteFilteredRows: true })).toEqual(MENDED);
    expect(await own.target.rows('SELECT id FROM items ORDER BY id')).toEqual([['1'], ['3']]);
  });
});

describe('field functions', () => {
  /** The source's type and value, the function's settings, and the target's type and expected text. */
  const cases = {
    Date2Str: ['DATE', '2025-04-09', { pattern: 'dd/MM/yyyy' }, 'VARCHAR(20)', '09/04/2025'],
    Str2Date: [
      'VARCHAR(20)',
      '09.04.2025 17:05',
      { pattern: 'dd.MM.yyyy HH:mm' },
      'TIMESTAMP',
      '2025-04-09 17:05:00',
    ],
    Upper: ['VARCHAR(9)', 'café', {}, 'TEXT', 'CAFÉ'],
    Lower: ['VARCHAR(9)', 'CAFÉ', {}, 'TEXT', 'café'],
    Trim: ['VARCHAR(9)', ' a b ', {}, 'TEXT', 'a b'],
    StaticStr: ['INT', '1', { value: 'eu' }, 'TEXT', 'eu'],
    StaticShort: ['INT', '1', { value: -7 }, 'SMALLINT', '-7'],
    StaticInt: ['INT', '1', { value: '70000' }, 'INT', '70000'],
    StaticLong: ['INT', '1', { value: '9007199254740993' }, 'BIGINT', '9007199254740993'],
    StaticFloat: ['INT', '1', { value: 0.1 }, 'REAL', '0.1'],
    StaticDouble: ['INT', '1', { value: '1e-7' }, 'DOUBLE PRECISION', '1e-07'],
    StaticBD: ['INT', '1', { value: '12.345' }, 'NUMERIC(6,2)', '12.35'],
  };
  const predictable = Object.keys(fieldFunctionLabels).filter((type) => !unpredictableTypes.includes(type));
  const written = (sourceType, value, targetType, targetRows) =>
    pairOf(
      [
        `CREATE TABLE items (id INT PRIMARY KEY, v ${sourceType})`,
        `INSERT INTO items VALUES (1, '${value}'), (2, '${value}'), (3, '${value}')`,
      ],
      [`CREATE TABLE items (id INT PRIMARY KEY, v ${targetType})`, `INSERT INTO items VALUES ${targetRows}`],
    );

  test.each(predictable)('%s is replayed, and written only with writePredictedValues', async (type) => {
    const [sourceType, value, settings, targetType, expected] = cases[type];
    const pair = await written(sourceType, value, targetType, `(1, '${expected}'), (2, NULL)`);
    const request = { fieldFunctions: { v: { type, ...settings } } };
    const run = await pair.compare(request);
    expect(run).toMatchObject({
      brief: ['ROW_MISMATCH 2 v', 'MISSING_IN_TARGET 3'],
      transientDiscardedCount: 0,
    });
    await expect(pair.reconcile(run)).rejects.toMatchObject({ code: 'TRANSFORMED_COLUMNS' });
    expect(await pair.mend(request, { writePredictedValues: true })).toEqual(MENDED);
    expect((await pair.target.rows('SELECT v FROM items')).flat()).toEqual(Array(3).fill(expected));
  });

  test('a swapped day and month is reported; without replay every row is, and none is overwritten raw', async () => {
    const pair = await written(
      'DATE',
      '2025-04-09',
      'TEXT',
      "(1, '09/04/2025'), (2, '04/09/2025'), (3, '09/04/2025')",
    );
    const fieldFunctions = { v: { type: 'Date2Str', pattern: 'dd/MM/yyyy' } };
    expect((await pair.compare({ fieldFunctions })).differences).toMatchObject([
      { columnDiffs: [{ sourceValue: { value: '2025-04-09' }, targetValue: { value: '04/09/2025' } }] },
    ]);

    const raw = await pair.compare({ fieldFunctions, options: { applyFieldFunctions: false } });
    expect(raw.rowMismatchesCount).toBe(3);
    expect(raw.notice('FUNCTION_NOT_REPLAYED', 'v')).toContain('Convert Date to String');
    expect(await pair.reconcile(raw, { writePredictedValues: true })).toMatchObject({
      updated: 0,
      skipped: { length: 3 },
    });
  });

  test('a function whose result equals no raw value is not passed because the raw values match', async () => {
    const pair = await written('VARCHAR(9)', 'a', 'TEXT', "(1, 'a'), (2, 'a'), (3, 'a')");
    for (const strategy of ['STREAM', 'DIGEST'])
      expect(
        (await pair.compare({ fieldFunctions: { v: { type: 'Upper' } }, options: { strategy } }))
          .rowMismatchesCount,
      ).toBe(3);
  });

  test('a constant is checked in a column that only the target has', async () => {
    const pair = await written('INT', '1', 'INT, origin TEXT', "(1, 1, 'eu'), (2, 1, 'us')");
    const request = { fieldFunctions: { origin: { type: 'StaticStr', value: 'eu' } } };
    expect((await pair.compare(request)).brief).toEqual(['ROW_MISMATCH 2 origin', 'MISSING_IN_TARGET 3']);
    expect(await pair.mend(request, { writePredictedValues: true })).toEqual(MENDED);
  });

  test.each(unpredictableTypes)(
    '%s is left out, compared raw or refused, as the run chooses',
    async (type) => {
      const pair = await written('INT', '1', 'INT DEFAULT 5', '(1, 1), (2, 2)');
      const choosing = (unpredictableColumns) => ({
        fieldFunctions: { v: { type } },
        options: { unpredictableColumns },
      });
      expect((await pair.compare(choosing('SKIP'))).notice('COLUMN_SKIPPED', 'v')).toContain(
        'cannot be predicted',
      );
      expect(await pair.mend(choosing('SKIP'), { writePredictedValues: true })).toEqual(MENDED);
      expect((await pair.compare(choosing('COMPARE_RAW'))).brief).toEqual([
        'ROW_MISMATCH 2 v',
        'ROW_MISMATCH 3 v',
      ]);
      await expect(pair.compare(choosing('REFUSE'))).rejects.toMatchObject({ code: 'UNPREDICTABLE_COLUMN' });
    },
  );
});

describe('columns', () => {
  let pair;
  beforeAll(async () => {
    pair = await pairOf(
      [
        'CREATE TABLE items (ItemId INT PRIMARY KEY, FullName TEXT, qty INT, memo TEXT)',
        "INSERT INTO items VALUES (1, 'a', 1, 'x')",
      ],
      [
        'CREATE TABLE items (item_id INT PRIMARY KEY, full_name TEXT, qty INT, remark TEXT)',
        "INSERT INTO items VALUES (1, 'b', 2, 'y')",
      ],
    );
  });

  test('pair ignoring case and underscores; one with no target is a difference, one with no source a notice', async () => {
    const run = await pair.compare();
    expect(run.brief).toEqual(['SCHEMA_MISMATCH memo', 'ROW_MISMATCH 1 FullName,qty']);
    expect(run.notice('TARGET_ONLY_COLUMN', 'remark')).toContain('not compared');
  });

  test('can be chosen, and the verdict names those left out', async () => {
    expect(await pair.compare({ columns: ['qty'] })).toMatchObject({
      brief: ['ROW_MISMATCH 1 qty'],
      scope: { uncomparedColumns: ['FullName', 'memo'] },
    });
  });

  test('can be mapped to another name, or to none', async () => {
    expect((await pair.compare({ columnMapping: { memo: 'remark', qty: null } })).brief).toEqual([
      'ROW_MISMATCH 1 FullName,memo',
    ]);
  });

  test.each([
    [{ columns: ['absent'] }, 'COLUMN_NOT_FOUND'],
    [{ columnMapping: { memo: 'absent' } }, 'COLUMN_NOT_FOUND'],
    [{ columnMapping: { memo: 'remark', FullName: 'remark' } }, 'INVALID_INPUT'],
  ])('%j is refused', async (request, code) => {
    await expect(pair.compare(request)).rejects.toMatchObject({ code });
  });
});
