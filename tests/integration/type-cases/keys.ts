import { bothWays, type Literal, oneWay, quoted, same } from './case';
import { bytes, uuidAsBytes, UUIDS } from './values';

const WORDS = quoted('', 'a', 'B', 'c\\', 'é9', "o'k", 'Ａ1', '🌳');
const STAMPS = quoted(
  '1999-12-31 23:59:59.999999',
  '2024-03-10 02:30:00',
  '2024-03-10 02:30:00.5',
  '2024-11-03 01:30:00',
);
const FLOATS = quoted('-1.5', '0', '0.1', '1234564', '1234565', '1e20');
const NEIGHBOURS = ['-5', '9007199254740992', '9007199254740993', '9007199254740994'];
const BOOLEANS: Literal[] = [
  ['0', 'false'],
  ['1', 'true'],
];

export const keyCases = [
  ...bothWays('mysql', 'postgresql', [
    same('bigint', NEIGHBOURS),
    ['bigint unsigned', 'numeric', ['0', '9', '10', '18446744073709551614', '18446744073709551615']],
    ['int(5) zerofill', 'int', ['0', '9', '10', '100000']],
    ['decimal(20,2)', 'numeric(22,4)', [...NEIGHBOURS, '0.1', '-0.25']],
    ['decimal(10,2)', 'money', ['-1', '0.1', '9', '1000']],
    ['float', 'real', FLOATS],
    ['float', 'float8', FLOATS],
    ['double', 'numeric', FLOATS],
    ['year', 'int', ['0', '1901', '2000', '2155']],
    ['tinyint(1)', 'boolean', BOOLEANS],
    ['bit(1)', 'boolean', BOOLEANS],
    same('bit(9)', ["b'000000000'", "b'000000001'", "b'000110001'", "b'100000000'"]),
    ['bit(64)', 'numeric', ['0', '49', '18446744073709551614', '18446744073709551615']],
    ['varchar(9)', 'text', WORDS],
    ['varchar(9) COLLATE utf8mb4_0900_bin', 'text COLLATE "C"', [...WORDS, ...quoted('a ', 'a\t', 'A')]],
    ['char(5)', 'char(7)', [...WORDS, "'a\t'"]],
    ['varchar(9) CHARACTER SET latin1', 'code', quoted('a', 'Z', 'é', '€', 'ÿ')],
    ["enum('small','medium','large','Huge')", 'size', quoted('small', 'medium', 'large', 'Huge')],
    ['varbinary(9)', 'bytea', bytes('', '00', '0000', '20', '5c', 'ff')],
    ['char(36)', 'uuid', UUIDS.map((id, index) => [`'${index % 2 ? id.toUpperCase() : id}'`, `'${id}'`])],
    ['char(32)', 'uuid', quoted(...UUIDS.map((id) => id.replaceAll('-', '')))],
    ['binary(16)', 'uuid', uuidAsBytes],
    same('date', quoted('0087-01-01', '1987-01-01', '2024-02-29', '9999-12-31')),
    ['date', 'timestamp', quoted('1987-01-01', '2024-02-29', '2024-03-01')],
    ['datetime(6)', 'timestamp', STAMPS],
    ['datetime(6)', 'timestamptz', STAMPS],
    ['timestamp(6)', 'timestamptz', STAMPS],
    ['time(6)', 'time', quoted('00:00:00', '09:00:00', '09:00:00.5', '24:00:00')],
    ['varchar(45)', 'inet', quoted('10.0.0.1', '9.0.0.1', '10.0.0.0/8', '::1')],
  ]),
  ...oneWay('mysql', 'mysql', [
    same('date', quoted('0000-00-00', '0000-01-01', '2024-02-30', '2024-03-00', '2024-03-01')),
    same('timestamp', quoted('0000-00-00', '1970-01-01 00:00:01', '2024-03-01')),
    same('time(1)', quoted('-100:00:00', '-00:00:00.5', '00:00:00', '99:00:00', '100:00:00')),
    same('double(8,2)', ['-0.07', '0.1', '1.1', '1.15']),
    same('float(8,2)', ['-0.07', '0.1', '1.1', '1.15']),
    same('binary(2)', ["X'0000'", "X'6100'", "X'6120'", "X'ffff'"]),
  ]),
  ...oneWay('postgresql', 'postgresql', [
    same('numeric', quoted('-Infinity', '0', '1e-30', 'Infinity', 'NaN')),
    same('float8', quoted('-Infinity', '-0', '5e-324', 'Infinity', 'NaN')),
    same(
      'timestamptz',
      quoted('-infinity', '0044-03-15 BC', '0001-01-01 BC', '0044-03-15', '12024-01-01', 'infinity'),
    ),
    same('date', quoted('-infinity', '0044-03-15 BC', '0044-03-15', '12024-01-01', 'infinity')),
    same('timetz', quoted('10:00+02', '08:00+00', '10:00-05:30', '24:00+00')),
    same('interval', quoted('-1 day', '1 mon', '31 days', '00:00:00.5')),
    same('cidr', quoted('10.0.0.0/8', '10.0.0.0/32', '9.0.0.0/8', '::/0')),
    same('macaddr', quoted('08:00:2b:01:02:03', '08:00:2b:01:02:04', 'ff:00:2b:01:02:04')),
    same('varbit', quoted('', '0', '00', '1')),
    same('oid', ['0', '9', '10', '4294967295']),
    same('name', WORDS),
    same('"char"', quoted('a', 'B', ' ')),
    same('int4range', quoted('empty', '[9,11)', '[10,11)')),
    same('couple', quoted('(,)', '(1,)', '(9,a)', '(10,a)')),
  ]),
  ...bothWays('sqlite', 'postgresql', [
    ['INTEGER', 'bigint', NEIGHBOURS],
    ['TEXT COLLATE NOCASE', 'text', WORDS],
    ['DECIMAL(10,2)', 'numeric(10,2)', ['-1', '0.10', '1.15', '10']],
    ['REAL', 'float8', FLOATS],
    ['BOOLEAN', 'boolean', BOOLEANS],
    ['DATETIME', 'timestamptz', [...STAMPS, ["'2024-01-01T12:00:00+02:00'", "'2024-01-01 10:00Z'"]]],
    ['DATE', 'date', quoted('1987-01-01', '2024-02-29', '2024-03-01')],
    ['TIME', 'time', quoted('09:00', '10:00:00', '10:00:00.50')],
    ['UUID', 'uuid', quoted(...UUIDS.map((id) => id.toUpperCase()))],
    ['BLOB', 'uuid', uuidAsBytes],
  ]),
  ...oneWay('sqlite', 'sqlite', [
    same('', ['1', "'1'", "X'31'", '1.5', "'a'"]),
    same('INT', ['1', '1.5', "'one'", "X'6f6e65'", "''"]),
    same('TEXT', ["'a'", "X'61'", "'1'"]),
    same('BLOB', ["X'61'", "'a'", '97', "'97'", '100']),
    same('DATE', ["'2024-01-01'", "'2024-01-01 10:00:00'", "'soon'", '20240101', "X'00'"]),
  ]),
];
