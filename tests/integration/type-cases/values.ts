import { bothWays, type Literal, oneWay, quoted, same } from './case';

export const UUIDS = [
  '00000000-0000-0000-0000-000000000000',
  'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11',
  'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a12',
  'ffffffff-ffff-ffff-ffff-ffffffffff20',
];
export const uuidAsBytes = UUIDS.map((id): Literal => [`X'${id.replaceAll('-', '')}'`, `'${id}'`]);
export const bytes = (...hexes: string[]) => hexes.map((hex): Literal => [`X'${hex}'`, `'\\x${hex}'`]);

const TEXTS = quoted('', ' ', 'a', 'a ', 'A', 'á', 'NULL', "it's", 'a\\b', 'a\r\nb', 'a\nb', '🌳', '🌲', '?');
const BIGINTS = ['-9223372036854775808', '0', '9007199254740992', '9007199254740993', '9223372036854775807'];
const SINGLES = quoted('0', '0.1', '1234564', '1234565', '16777216', '-3.4e38', '1.5e-38');
const DOUBLES = quoted('0', '0.3', '0.30000000000000004', '1e15', '1e-5', '1.7976931348623157e308', '5e-324');
const JSONS = quoted(
  'null',
  '"null"',
  '1',
  '"1"',
  'true',
  '[]',
  '{}',
  '[1, 2]',
  '[2, 1]',
  '{"a": null}',
).concat(quoted('{"n": 9007199254740992}', '{"n": 9007199254740993}', '"a\\"\\\\\\n🌳"'));
const RESPELLED_JSON: Literal = [`'{"b": 1.10, "aa": [1e2]}'`, `'{"aa":[100],"b":1.1}'`];
const STAMPS = quoted('1000-01-01 00:00:00', '2024-03-10 02:30:00', '2024-03-10 03:30:00').concat(
  quoted('2024-03-10 03:30:00.000001', '2024-03-10 03:30:00.1', '9999-12-31 23:59:59.999999'),
);
const INSTANTS = quoted('1970-01-01 00:00:01', '2024-11-03 05:30:00', '2024-11-03 06:30:00.000001');
const DATES = quoted('0087-01-01', '1582-10-10', '1987-01-01', '2024-02-29', '9999-12-31');
const FAR = quoted('0044-03-15 BC', '0044-03-15', '0001-01-01 BC', '12024-01-01', 'infinity', '-infinity');
const TIMES = quoted('00:00:00', '24:00:00', '10:00:00', '10:00:00.000001', '23:59:59.5');
const shape = (text: string, srid = 0) => `ST_GeomFromText('${text}', ${srid})`;
const shapes = (type: string, ...bodies: string[]) =>
  same(
    type,
    bodies.map((body) => shape(type + body)),
  );

const mysql = oneWay('mysql', 'mysql', [
  same('bigint unsigned', ['0', '18446744073709551614', '18446744073709551615']),
  ['int(6) zerofill', 'mediumint', ['0', '7', '70']],
  ['decimal(8,2) zerofill', 'decimal(9,3)', ['0', '1.5', '15']],
  same('double zerofill', ['0', '1.5', '1e20']),
  same('float', SINGLES),
  same('float(7,2)', ['1.1', '1.11', '99999.99']),
  same('double(10,2)', ['1.1', '1.11', '-0.07']),
  same('bit(64)', ['0', '1', '18446744073709551614', '18446744073709551615']),
  same('year', ['0', '2000', '1901', '2155']),
  same('date', quoted('0000-00-00', '0000-01-01', '2024-03-00', '2024-02-29', '2024-02-30', '2024-03-01')),
  same(
    'datetime(3)',
    quoted('0000-00-00', '0000-01-01', '0000-02-28 10:00', '2024-02-30 10:00', '2024-03-01 10:00'),
  ),
  same('timestamp(6)', [...INSTANTS, "'0000-00-00'"]),
  same('time(6)', quoted('-838:59:59', '838:59:59', '-00:00:00.5', '00:00:00.5', '100:00:00', '04:00:00')),
  ['tinytext', 'longtext', [...TEXTS, "CONCAT('a', CHAR(0))"]],
  ['varchar(9) CHARACTER SET utf16', 'mediumtext', TEXTS],
  ['varchar(9)', 'varchar(9) CHARACTER SET latin1', quoted('e', 'é', '€', '?')],
  same('binary(3)', ["X'000000'", "X'610000'", "X'612000'", "X'ffffff'"]),
  ['tinyblob', 'longblob', ["''", "X'00'", "X'ff'", "X'fe'"]],
  ["enum('2','1','')", "enum('','1','2')", quoted('1', '2', '')],
  ["set('a','b','c')", "set('c','b','a')", quoted('', 'a', 'a,b', 'a,b,c')],
  same('json', [...JSONS, RESPELLED_JSON]),
  same('geometry', [
    shape('POINT(1 2)'),
    shape('POINT(1 2)', 4326),
    shape('POINT(2 1)', 4326),
    shape('POINT(2 1)', 3857),
  ]),
  shapes('point', '(0.3 1)', '(0.30000000000000004 1)', '(1e300 -1e-300)'),
  shapes('linestring', '(0 0,1 1)', '(1 1,0 0)'),
  shapes('polygon', '((0 0,9 0,9 9,0 0))', '((0 0,9 0,9 9,0 0),(5 1,6 1,6 2,5 1))'),
  shapes('multipoint', '(0 0,1 1)', '(0 0)'),
  shapes('multilinestring', '((0 0,1 1),(2 2,3 3))', '((0 0,1 1,2 2,3 3))'),
  shapes('multipolygon', '(((0 0,9 0,9 9,0 0)))', '(((0 0,8 0,9 9,0 0)))'),
  shapes('geometrycollection', '(POINT(1 1))', '(POINT(1 1),POINT(1 1))', ' EMPTY'),
]);

const postgresql = oneWay('postgresql', 'postgresql', [
  same('numeric', [...quoted('NaN', 'Infinity', '-Infinity', '1e-40', '0', '1e1200'), ['1.50', '1.5']]),
  same('numeric(5,-2)', ['0', '100', '-1200']),
  same('real', [...SINGLES.slice(1), ...quoted('NaN', 'Infinity', '-Infinity'), ["'-0'", '0']]),
  same('float8', [...DOUBLES, ...quoted('NaN', 'Infinity', '-Infinity')]),
  same('money', quoted('0', '-0.01', '1000.5', '92233720368547758.07')),
  same('oid', ['0', '1', '4294967295']),
  same('"char"', quoted('a', 'A', ' ', '')),
  same('name', quoted('a', 'A', 'a ')),
  same('date', FAR),
  same('timestamp', FAR),
  same('timestamptz', [...FAR, ["'2024-01-01 12:00+02'", "'2024-01-01 10:00Z'"]]),
  same('timetz', quoted('10:00+02', '10:00+03', '10:00:00.5-05:30', '24:00+00', '00:00+00')),
  same(
    'interval',
    quoted(
      '0',
      '1 mon',
      '30 days',
      '1 day',
      '24 hours',
      '-1 year 2 days -00:00:00.000001',
      '2562047788 hours',
    ),
  ),
  same('json', [...JSONS, RESPELLED_JSON, ...quoted('1e400', '1e401', '"\\u0000"')]),
  same('jsonb', [...JSONS, ...quoted('0.1000000000000000000001', '0.1')]),
  same('jsonpath', quoted('$.a', '$.b[*]')),
  same('xml', quoted('<a/>', '<a>1</a>', '<a> 1</a>', 'text', '<?xml version="1.1"?><a/>')),
  same('varbit', quoted('', '0', '00', '01', '1')),
  same('inet', quoted('10.0.0.1', '10.0.0.1/8', '::1', '::ffff:10.0.0.1', '::10.0.0.1', '2001:db8::/32')),
  same('cidr', quoted('10.0.0.0/8', '10.0.0.0/16', '10.0.0.0/32', '::/0')),
  same('macaddr', quoted('08:00:2b:01:02:03', '08:00:2b:01:02:04')),
  same('macaddr8', quoted('08:00:2b:01:02:03:04:05', '08:00:2b:01:02:03:04:06')),
  same('point', quoted('(1,2)', '(2,1)', '(0.3,1e300)', '(0.30000000000000004,1e300)', '(NaN,Infinity)')),
  same('line', quoted('{1,2,3}', '{1,2,4}')),
  same('lseg', quoted('[(0,0),(1,1)]', '[(1,1),(0,0)]')),
  same('box', quoted('(2,2),(0,0)', '(4,1),(0,0)')),
  same('path', quoted('[(0,0),(1,1),(2,0)]', '((0,0),(1,1),(2,0))', '((0,0),(1,1),(2,0),(0,0))', '[(1,1)]')),
  same('polygon', quoted('((0,0),(1,1),(2,0))', '((0,0),(1,1),(2,0),(0,0))', '((1,1))', '((1,1),(1,1))')),
  same('circle', quoted('<(0,0),1>', '<(1,0),1>')),
  same('tsvector', quoted('', 'a b', 'a:1 b', 'a:1A b')),
  same('tsquery', quoted('a & b', 'a | b')),
  same('int4range', [...quoted('empty', '(,)', '[1,3)'), ["'[1,3]'", "'[1,4)'"]]),
  ['int8range', 'numrange', quoted('[1,3)', '[1,4)')],
  ['tsrange', 'tsrange', quoted('[2024-01-01,)', '(2024-01-01,)')],
  same('tstzrange', quoted('[2024-01-01 00:00+02,)', '[2024-01-01 00:00+03,)')),
  same('daterange', quoted('[2024-01-01,infinity)', '[2024-01-01,)')),
  same('int4multirange', quoted('{}', '{[1,2),[3,4)}', '{[1,4)}')),
  same('pg_lsn', quoted('0/1', '1/0')),
  same('pg_snapshot', quoted('10:20:', '10:20:14')),
  same('tid', quoted('(0,1)', '(1,0)')),
  same('xid8', quoted('1', '2')),
  same('regclass', quoted('pg_class', 'pg_type')),
  same('int2vector', quoted('1 2', '2 1')),
  same('couple', quoted('(,)', '(,"")', '(1,)', '(1,"a b")')),
  same('tags', quoted('{a}', '{A}')),
  same('int[]', quoted('{}', '{NULL}', '{1,2}', '[0:1]={1,2}', '{{1,2}}', '{{1},{2}}', '{2,1}')),
  same(
    'text[]',
    quoted('{NULL}', '{"NULL"}', '{""}', '{}', '{"a,b"}', '{a,b}', '{"a\\"\\\\"}', '{"{}"}', '{" a"}'),
  ),
  ['numeric[]', 'numeric(30,2)[]', quoted('{9007199254740992}', '{9007199254740993}', '{1.5,NaN}')],
  ['real[]', 'float8[]', quoted('{0.1}', '{0.2}', '{NaN}')],
  same('bool[]', quoted('{t,f}', '{f,t}', '{f,NULL}')),
  same('bytea[]', quoted('{"\\\\x00"}', '{"\\\\x01"}', '{""}')),
  same('timestamptz[]', quoted('{"2024-01-01 00:00+02"}', '{"2024-01-01 00:00+03"}', '{infinity}')),
  same('jsonb[]', quoted('{"null"}', '{NULL}', '{"[1]"}', '{{1}}')),
  same('size[]', quoted('{small}', '{large}')),
  same('money[]', quoted('{1000}', '{1000.01}')),
  same('point[]', quoted('{"(1,2)"}', '{"(2,1)"}')),
  same('box[]', quoted('{(1,1),(0,0);(2,2),(0,0)}', '{(1,1),(0,0)}')),
  same('couple[]', quoted('{"(,)"}', '{NULL}', '{"(1,a)"}')),
]);

const withinPostgresql = bothWays('postgresql', 'postgresql', [
  ['char(3)[]', 'text[]', quoted('{a}', '{b,abc}')],
  [
    'bool[]',
    'int[]',
    [
      ["'{t,f}'", "'{1,0}'"],
      ["'{f,NULL}'", "'{0,NULL}'"],
    ],
  ],
  [
    'timetz',
    'time',
    [
      ["'12:00+02'", "'10:00'"],
      ["'12:00+00'", "'12:00'"],
    ],
  ],
]);

const across = bothWays('mysql', 'postgresql', [
  ['tinyint', 'smallint', ['-128', '0', '127']],
  ['smallint unsigned', 'int', ['0', '10', '65535']],
  same('bigint', BIGINTS),
  ['bigint unsigned', 'numeric(20)', ['0', '18446744073709551614', '18446744073709551615']],
  [
    'decimal(65,30)',
    'numeric',
    ['0', '0.000000000000000000000000000001', '-1.5', '10', '100', '9'.repeat(35)],
  ],
  ['decimal(19,2)', 'money', ['0', '-0.01', '1234567.5']],
  ['decimal(10,2)', 'positive_price', ['0.01', '0.1', '1']],
  ['decimal(10,2)', 'float8', ['0.1', '0.11', '100']],
  ['float', 'real', SINGLES],
  ['float', 'float8', ['0.1', '0.5', '1234564']],
  ['double', 'float8', DOUBLES],
  ['year', 'smallint', ['0', '1901', '2155']],
  [
    'tinyint(1)',
    'boolean',
    [
      ['0', 'false'],
      ['1', 'true'],
    ],
  ],
  [
    'bit(1)',
    'boolean',
    [
      ['0', 'false'],
      ['1', 'true'],
    ],
  ],
  ['bit(10)', 'bit(10)', ["b'0000000000'", "b'0000000001'", "b'1000000000'"]],
  ['bit(10)', 'int', ['0', '1', '513']],
  ['varchar(20)', 'text', TEXTS],
  ['char(5)', 'char(8)', quoted('', 'a', ' a', 'a\t', 'A')],
  ['text CHARACTER SET latin1', 'code', quoted('e', 'é', '€', 'ÿ')],
  ["enum('Huge','large','medium','small')", 'size', quoted('small', 'large', 'Huge')],
  [
    "set('a','b','c d')",
    'text[]',
    [
      ["''", "'{}'"],
      ["'a'", "'{a}'"],
      ["'a,c d'", `'{"c d",a}'`],
    ],
  ],
  [
    "set('a','b')",
    'jsonb',
    [
      ["''", "'[]'"],
      ["'a,b'", `'["b","a"]'`],
    ],
  ],
  ["set('a','b')", 'text', quoted('', 'a', 'a,b')],
  ['varbinary(9)', 'bytea', bytes('', '00', '0000', '5c', 'ff', '4e')],
  [
    'blob',
    'bytea',
    ['a', 'b'].map((end) => [
      `CONCAT(REPEAT('x', 5000), '${end}')`,
      `(repeat('x', 5000) || '${end}')::bytea`,
    ]),
  ],
  ['varbinary(9)', 'text', quoted('', 'é', 'a\\b')],
  ['char(36)', 'uuid', [...quoted(...UUIDS.slice(0, 3)), [`'${UUIDS[3].toUpperCase()}'`, `'${UUIDS[3]}'`]]],
  ['char(32)', 'uuid', quoted(...UUIDS.map((id) => id.replaceAll('-', '')))],
  ['binary(16)', 'uuid', uuidAsBytes],
  ['json', 'jsonb', [...JSONS, RESPELLED_JSON]],
  ['longtext', 'json', [...JSONS, RESPELLED_JSON]],
  [
    'json',
    'int[]',
    [
      ["'[]'", "'{}'"],
      ["'[1,null]'", "'{1,NULL}'"],
      ["'[[1],[2]]'", "'{{1},{2}}'"],
    ],
  ],
  [
    'json',
    'text[]',
    [
      [`'["1"]'`, "'{1}'"],
      [`'["NULL"]'`, `'{"NULL"}'`],
      ["'[null]'", "'{NULL}'"],
    ],
  ],
  ['text', 'text[]', quoted('{a,b}', '{"a,b"}', '{}')],
  same('date', DATES),
  ['date', 'timestamp', DATES],
  ['datetime(6)', 'timestamp', STAMPS],
  ['datetime(6)', 'timestamptz', STAMPS],
  ['timestamp(6)', 'timestamptz', INSTANTS],
  ['varchar(40)', 'timestamp', STAMPS],
  ['time(6)', 'time', TIMES],
  [
    'time(6)',
    'interval',
    [...quoted('-838:59:59', '-00:00:00.5', '00:00:00.5'), ["'49:00:00'", "'2 days 1 hour'"]],
  ],
  ['varchar(40)', 'interval', quoted('1 mon', '30 days', '01:00:00')],
  ['varchar(40)', 'numeric', quoted('1.5', '15', '-0.001')],
  ['varchar(5)', 'boolean', quoted('true', 'false')],
  ['varchar(45)', 'inet', [...quoted('10.0.0.1', '10.0.0.1/8'), ["'2001:DB8:0::1'", "'2001:db8::1'"]]],
  ['char(17)', 'macaddr', quoted('08-00-2B-01-02-03', '08:00:2b:01:02:04')],
  ['text', 'xml', quoted('<a/>', '<b/>')],
  [
    'point',
    'point',
    [
      [shape('POINT(1 2.5)'), "'(1,2.5)'"],
      [shape('POINT(1e20 1e-7)'), "'(1e20,1e-7)'"],
    ],
  ],
  [
    'linestring',
    'path',
    [
      [shape('LINESTRING(0 0,1 1)'), "'[(0,0),(1,1)]'"],
      [shape('LINESTRING(0 0,1 2)'), "'[(0,0),(1,2)]'"],
    ],
  ],
  [
    'polygon',
    'polygon',
    [
      [shape('POLYGON((0 0,9 0,9 9,0 0))'), "'((0,0),(9,0),(9,9))'"],
      [shape('POLYGON((0 0,8 0,9 9,0 0))'), "'((0,0),(8,0),(9,9),(0,0))'"],
    ],
  ],
]);

const sqlite = [
  ...bothWays('sqlite', 'postgresql', [
    ['INTEGER', 'bigint', BIGINTS],
    ['REAL', 'float8', [...DOUBLES, ['9e999', "'Infinity'"]]],
    ['DECIMAL(10,2)', 'numeric(10,2)', ['0', '1.10', '1.11', '-99999999.99']],
    ['BOOLEAN', 'boolean', ['false', 'true']],
    ['TEXT', 'text', TEXTS],
    ['BLOB', 'bytea', bytes('', '00', 'ff')],
    ['DATE', 'date', DATES],
    ['DATETIME', 'timestamptz', [...STAMPS, ["'2024-01-01T12:00:00+02:00'", "'2024-01-01 10:00Z'"]]],
    ['JSON', 'jsonb', [...JSONS, RESPELLED_JSON]],
    ['UUID', 'uuid', quoted(...UUIDS.map((id) => id.toUpperCase()))],
  ]),
  ...bothWays('sqlite', 'mysql', [
    ['TIME', 'time(6)', TIMES],
    ['TIMESTAMP', 'datetime(6)', STAMPS],
    ['VARCHAR(9)', 'varchar(9)', [...TEXTS, ["'a' || char(0) || 'b'", "CONCAT('a', CHAR(0), 'b')"]]],
    ['REAL', 'float', ['0.5', '0.1', '1234564']],
  ]),
  ...oneWay('sqlite', 'sqlite', [
    same('', ['1', "'1'", "X'31'", '1.5', "'1.5'", "''", "X''", "'MQ=='"]),
    same('INTEGER', ['1', '1.5', '2', "'one'", "X'6f6e65'", "''", '0', '1e30']),
    same('BOOLEAN', ['0', '1', '2', "'true'", "'yes'"]),
    same('DECIMAL(10,2)', ['1.23', '1.234', "'n/a'", '9e999']),
    same('REAL', ['1.5', "'NaN'", "'Infinity'", '9e999', "X'00'"]),
    same('TEXT', ["'a'", "X'61'", "'YQ=='"]),
    same('BLOB', ["X'61'", "'a'", '97', "'97'"]),
    same('DATE', ["'2024-01-01'", "'2024-01-01 10:00:00'", "'soon'", '20240101', '2460310.5']),
    same('DATETIME', ["'2024-01-01 10:00:00'", "'2024-01-01 10:00:00+02:00'", '1704103200', "'31/12/2024'"]),
    same('TIME', ["'10:00:00'", "'10:00:00+02'", "'noon'", '36000']),
    same('JSON', ["'{}'", "'{'", '1', '1.5', "X'7b7d'"]),
    same('UUID', [`'${UUIDS[1]}'`, `X'${UUIDS[2].replaceAll('-', '')}'`, "'none'", '7']),
  ]),
];

export const valueCases = [...mysql, ...postgresql, ...withinPostgresql, ...across, ...sqlite];
