import { describe, expect, it } from 'vitest';
import { at } from '@/lib/core/at';
import { matchingColumns } from '@/lib/core/workflow/column-match';
import { loadWorkflow, requireWorkflow } from '@/lib/core/workflow/language/load';
import { formatTableName, parseTableName } from '@/lib/core/workflow/language/table-name';
import type { WorkflowObject } from '@/lib/core/workflow/workflow';

/** Strict, so that no example passes on a key that was ignored. */
const objectsOf = (yaml: string): WorkflowObject[] => requireWorkflow(yaml, true).workflow.objects;
const entryWith = (settings: string, root = ''): WorkflowObject =>
  at(objectsOf(`${root}\ntables: [{ fullyQualifiedName: orders, ${settings} }]`), 0);

describe('entries', () => {
  it('have the documented defaults', () => {
    expect(entryWith('')).toMatchObject({
      name: 'orders',
      source: { database: null, schema: null, name: 'orders' },
      target: { database: null, schema: null, name: null },
      isCaseSensitive: false,
      partitionSize: { megabytes: 200 },
      tolerance: 0.001,
      synchronization: { strategy: 'none' },
      intervalHandling: 'interval',
      validation: {
        schemaValidation: true,
        metricsValidation: true,
        rowValidation: false,
        continueOnFailure: true,
        visibleRowsOnly: false,
        maxFailedRowsNumber: 1000,
        maxRuntimeSeconds: 3600,
        excludeMetrics: false,
        applyMetricColumnModifier: true,
        earlyStoppingForRowHashing: false,
        earlyStoppingForCellByCellComparison: true,
      },
    });
  });

  it('come from tables, views and objects together', () => {
    const objects = objectsOf(`
objects: [{ fullyQualifiedName: c }, { fullyQualifiedName: d, objectType: view }]
views: [{ fullyQualifiedName: b }]
tables: [{ fullyQualifiedName: a }]`);
    expect(objects.map(({ name, objectType }) => `${name} ${objectType}`)).toEqual([
      'a TABLE',
      'b VIEW',
      'c null',
      'd VIEW',
    ]);
  });

  it('override the defaults, which override the root: groups by key, lists whole', () => {
    const [inherits, overrides, optsOut] = objectsOf(`
targetPartitionSizeRows: 5_000
validationConfiguration: { rowValidation: yes, maxFailedRowsNumber: 5 }
queryModifiers: { selectModifier: A, objectModifier: B }
synchronization: { strategy: watermark, watermarkColumn: changed }
defaultTableConfiguration:
  columnNamesToPartitionBy: [region, id]
  columnMappings: { a: x }
  sourceWhereClause: live = 1
  targetWhereClause: live
  validationConfiguration: { maxFailedRowsNumber: 6 }
tables:
  - fullyQualifiedName: inherits
  - fullyQualifiedName: overrides
    targetPartitionSizeMb: 0.5
    columnNamesToPartitionBy: [id]
    columnMappings: { b: y, __proto__: z }
    validationConfiguration: { metricsValidation: false }
    queryModifiers: { objectModifier: C }
    synchronization: { watermarkColumn: edited }
  - fullyQualifiedName: opts_out
    sourceWhereClause: ""
    targetWhereClause: ""
    synchronization: { strategy: none }`);
    expect(inherits).toMatchObject({
      partitionSize: { rows: 5000 },
      partitionColumns: ['region', 'id'],
      where: { source: 'live = 1', target: 'live' },
      synchronization: { strategy: 'watermark', watermarkColumn: 'changed' },
    });
    expect(overrides).toMatchObject({
      partitionSize: { megabytes: 0.5 },
      partitionColumns: ['id'],
      columnMappings: [{ source: 'a' }, { source: 'b' }, { source: '__proto__', target: 'z' }],
      validation: { rowValidation: true, metricsValidation: false, maxFailedRowsNumber: 6 },
      queryModifiers: { selectModifier: 'A', objectModifier: 'C' },
      synchronization: { strategy: 'watermark', watermarkColumn: 'edited' },
    });
    expect(optsOut?.where).toEqual({ source: null, target: null });
    expect(optsOut?.synchronization).toEqual({ strategy: 'none' });
  });

  it.each([
    ['whereClause: a, targetWhereClause: b', 'sourceWhereClause: a, targetWhereClause: b'],
    ['index_column_list: [a]', 'indexColumnList: [a]'],
    ['target_index_column_list: [a]', 'targetIndexColumnList: [a]'],
    ['partitionColumn: a', 'columnNamesToPartitionBy: [a]'],
    ['targetRowsPerPartition: 9', 'targetPartitionSizeRows: 9'],
    ['targetMbPerPartition: 9', 'targetPartitionSizeMb: 9'],
    ['columnNameMappings: { a: b }', 'columnMappings: { a: b }'],
  ])('take the older spelling %s', (older, current) => {
    expect(entryWith(older)).toEqual(entryWith(current));
    expect(entryWith(older)).not.toEqual(entryWith(''));
  });

  it('prefer the current spelling, unless the older one is on a nearer level', () => {
    const both = loadWorkflow(
      'tables: [{ fullyQualifiedName: t, indexColumnList: [a], index_column_list: [b] }]',
    );
    expect(both.workflow?.objects[0]?.indexColumns.source).toEqual(['a']);
    const defaults = 'defaultTableConfiguration: { indexColumnList: [a] }';
    expect(entryWith('index_column_list: [b]', defaults).indexColumns.source).toEqual(['b']);
  });

  it('find their target in their own keys, then the mappings, then the root', () => {
    const objects = objectsOf(`
targetDatabase: warehouse
databaseMappings: { SHOP: mart }
schemaMappings: { sales: ledger }
tables:
  - fullyQualifiedName: crm.people.leads
  - fullyQualifiedName: shop.Sales.orders
  - { fullyQualifiedName: shop.Sales.orders, isCaseSensitive: true }
  - fullyQualifiedName: shop.orders
  - { fullyQualifiedName: shop.sales.orders, targetDatabase: d, targetSchema: s, targetName: n }
  - { fullyQualifiedName: orders, targetName: old.orders }`);
    expect(objects.map(({ target }) => Object.values(target).join('/'))).toEqual([
      'warehouse//',
      'mart/ledger/',
      'warehouse//',
      'mart//',
      'd/s/n',
      'warehouse/old/orders',
    ]);
  });
});

describe('table names', () => {
  it.each([
    ['Order Lines', [null, null, 'Order Lines']],
    ['db.`a.b`.[c d]', ['db', 'a.b', 'c d']],
    ['s."say ""hi"""', [null, 's', 'say "hi"']],
    ['a.b.c.d', undefined],
    ['a..b', undefined],
    ['a.', undefined],
    ['"open', undefined],
  ])('%s', (text, parts) => {
    const parsed = parseTableName(text);
    expect(parsed && Object.values(parsed)).toEqual(parts);
  });

  it.each(['a.b', '"q"', ' padded ', '[x]', 'plain'])('survive being written and read: %j', (name) => {
    expect(parseTableName(formatTableName([name, name]))).toEqual({ database: null, schema: name, name });
  });
});

describe('column selection', () => {
  const columns = ['load_date', 'Made_TS', 'made_tsv', 'audit_by'];
  it.each([
    ['LOAD_DATE', false, ['load_date']],
    ['LOAD_DATE', true, []],
    ['r".*_ts"', false, ['Made_TS']],
    ['r".*_ts"', true, []],
    ['r"^made"', false, ['Made_TS', 'made_tsv']],
    ['r"_by$"', false, ['audit_by']],
    ['.*', false, []],
  ])('%s, case-sensitive %s', (item, isCaseSensitive, selected) => {
    const { columnSelection } = entryWith(`columnSelectionList: ['${item}']`);
    expect(matchingColumns(at(columnSelection.columns, 0), columns, isCaseSensitive)).toEqual(selected);
  });

  it('ends on a pattern that would backtrack for ever', () => {
    expect(matchingColumns({ pattern: '^(a+)+$' }, [`${'a'.repeat(200)}!`], false)).toEqual([]);
  });
});

describe('rules', () => {
  it('unite accepted transformations of every level', () => {
    const rule = (column: string): string =>
      `acceptedTransformations: [{ column: ${column}, sourceValue: a, targetValue: b }]`;
    const { acceptedTransformations } = entryWith(
      `${rule('entry')}, validationConfiguration: { ${rule('nested')} }`,
      `${rule('root')}\nvalidationConfiguration: { ${rule('global')} }`,
    );
    expect(acceptedTransformations.map(({ match }) => match)).toEqual(
      ['entry', 'nested', 'root', 'global'].map((column) => ({ column })),
    );
  });

  it.each([
    ...['1.10', '007', '9223372036854775807', '1e3', '0x1F', 'True', 'no', '2024-01-01', '.NaN'].map(
      (text) => [text, text],
    ),
    ['null', null],
    ['~', null],
    ['"null"', 'null'],
    ['""', ''],
  ])('keep the value %s exact', (written, value) => {
    const rule = `acceptedTransformations: [{ columnPattern: ^f, sourceValue: ${written}, targetValue: x }]`;
    expect(entryWith(rule).acceptedTransformations).toEqual([
      { match: { pattern: '^f' }, sourceValue: value, targetValue: 'x' },
    ]);
  });

  it('order normalization by table then workflow, by name then pattern then type, and the legacy form last', () => {
    const rules = (level: string): string => `validationCustomNormalizationRules: [
      { dataType: float, sourceExpression: ${level} type },
      { columnPattern: p, sourceExpression: ${level} pattern },
      { column: c, sourceExpression: ${level} name }]`;
    const legacy = `validationCustomNormalizations: { target: [{ numeric: 'ROUND("{{ col_name }}")' }] }`;
    const { normalizationRules } = entryWith(rules('table'), `${legacy}\n${rules('root')}`);
    expect(normalizationRules.slice(0, 6).map(({ expressions }) => expressions.source)).toEqual(
      ['table', 'root'].flatMap((level) => ['name', 'pattern', 'type'].map((aim) => `${level} ${aim}`)),
    );
    expect(normalizationRules.slice(6)).toEqual([
      {
        match: { dataType: 'NUMERIC' },
        expressions: { source: null, target: 'ROUND("{{ col_name }}")' },
        legacy: true,
      },
    ]);
  });

  it('carry custom metrics, types and type rules', () => {
    const object = entryWith(
      'validationCustomTypeRules: [{ column: shape, targetType: TEXT }]',
      `
validationCustomTypeRules: [{ column: shape, sourceType: POINT, targetType: JSONB }]
validationCustomTypes: { source: [{ "TINYINT(1)": BOOLEAN }] }
validationCustomMetrics:
  source:
    - datatype: text
      metrics:
        - { name: longest, metricQuery: "MAX(LENGTH({{ col_name }}))", metricReturnDatatype: NUMBER }
        - { name: min, metricQuery: "" }
  target: []`,
    );
    expect(object.typeRules.map(({ targetType }) => targetType)).toEqual(['TEXT', 'JSONB']);
    expect(object.customTypes).toEqual({ source: [{ type: 'TINYINT(1)', mapsTo: 'BOOLEAN' }], target: [] });
    expect(object.customMetrics.source).toEqual([
      {
        datatype: 'TEXT',
        replaceAll: false,
        metrics: [
          { name: 'longest', query: 'MAX(LENGTH({{ col_name }}))', returnDatatype: 'NUMBER' },
          { name: 'min', query: null, returnDatatype: null },
        ],
      },
    ]);
  });
});
