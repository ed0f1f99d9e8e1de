/** Where MariaDB differs from MySQL. */
import { bothWays, oneWay, quoted, same } from './case';

/** By their last part, which is how MariaDB sorts them, these come in the opposite order. */
const UUIDS = quoted(
  '00000000-0000-1000-8000-ffffffffffff',
  '11111111-0000-1000-8000-aaaaaaaaaaaa',
  'aaaaaaaa-0000-4000-8000-111111111111',
  'ffffffff-0000-1000-8000-000000000000',
);
/** MariaDB and PostgreSQL print the first two differently. */
const INET6 = quoted('1:0:2:3:4:5:6:7', '::1:0', '::ffff:10.0.0.1', '2001:db8::1');
const INET4 = quoted('10.0.0.1', '9.0.0.1', '255.255.255.255', '0.0.0.0');
const shape = (text: string, srid = 0) => `ST_GeomFromText('${text}', ${srid})`;

export const mariadbValues = [
  ...bothWays('mariadb', 'postgresql', [
    same('uuid', UUIDS),
    ['inet6', 'inet', INET6],
    ['inet4', 'cidr', INET4],
    ['json', 'jsonb', [[`'{"b":1.10,  "a":[]}'`, `'{"a": [], "b": 1.1}'`], `'{"a": [], "b": 1}'`, "'null'"]],
    ['varchar(9) COMPRESSED', 'text', quoted('a', 'a ', 'A', '', 'é', 'e')],
    ['float', 'real', quoted('1234564', '1234565', '0.1')],
  ]),
  ...bothWays('mariadb', 'mysql', [
    same('json', [[`'{"b":1,"a":2}'`, `'{"a":2,"b":1}'`], `'{"a":2}'`]),
    same('date', quoted('0000-00-00', '2024-02-30', '2024-03-00')),
    same('geometry', [
      shape('MULTIPOINT(1 2,3 4)'),
      shape('GEOMETRYCOLLECTION(MULTIPOINT(1 2,3 0.1),POINT(1 2))'),
      [shape('POINT(20 10)', 4326), shape('POINT(10 20)', 4326)],
    ]),
  ]),
];

export const mariadbKeys = [
  ...bothWays('mariadb', 'postgresql', [
    same('uuid', UUIDS),
    ['inet6', 'inet', INET6],
    ['varchar(9) COLLATE utf8mb4_bin', 'text', quoted('a', 'a\t', 'A', 'Ａ', '🌳')],
    ['varchar(9) COLLATE utf8mb4_nopad_bin', 'text', quoted('a', 'a ', 'a\t', 'A', 'Ａ', '🌳')],
  ]),
  ...bothWays('mariadb', 'mysql', [['uuid', 'char(36)', UUIDS]]),
  ...oneWay('mariadb', 'mariadb', [
    same('inet4', INET4),
    same('varchar(9) COLLATE utf8mb4_general_nopad_ci', ["X'610000'", "X'6100'", "'a'", "'a '"]),
  ]),
];
