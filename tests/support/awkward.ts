import type { Engine } from './databases';
import { pairOf } from './engine';

/** Two rows' worth of values that are easily bent on their way through SQL text. */
const COLUMNS: Record<Exclude<Engine, 'mariadb'>, [definition: string, one: string, other: string][]> = {
  postgresql: [
    ['note text', String.raw`E'it''s a \\ "q"\r\n\\.\n; -- :x $$ 😀 '`, "''"],
    ['padded char(6)', "'ab'", 'NULL'],
    ['photo bytea', "decode(repeat('00ff5c27', 20000), 'hex')", "''"],
    ['exact numeric', '12345678901234567890.1234500', "'NaN'"],
    ['wide float8', '0.1::float8 + 0.2', "'-Infinity'"],
    ['narrow float4', '3.4028235e38', '0.1'],
    ['seen timestamptz', "'2024-03-10 02:30:00.000001-08'", "'infinity'"],
    ['born date', "'0044-03-15 BC'", "'2024-02-03'"],
    ['span interval', "'1 mon -2 days 00:00:00.5'", "'-1 day'"],
    ['doc json', `'{"b": 1.10,  "a": 12345678901234567890}'`, "'null'"],
    ['tags text[]', String.raw`ARRAY['a,b', NULL, 'NULL', E'\\']`, "'{}'"],
    ['spot point', "'(1.5,2)'", 'NULL'],
    ['flag boolean', 'true', 'false'],
  ],
  mysql: [
    ['note TEXT', String.raw`'it''s a \\ "q"\r\n\0\Z; -- 😀 '`, String.raw`'two\ndelimiter //\nlines é'`],
    ['latin VARCHAR(9) CHARSET latin1', "'café'", "''"],
    ['photo LONGBLOB', "REPEAT(X'00ff5c27', 20000)", "''"],
    ['fixed BINARY(4)', "X'0100'", 'NULL'],
    ['exact DECIMAL(30,7)', '12345678901234567890.1234500', '-0.5'],
    ['huge BIGINT UNSIGNED', '18446744073709551615', '0'],
    ['wide DOUBLE', '0.1e0 + 0.2e0', '1e-300'],
    ['narrow FLOAT', '16777217', '0.1'],
    ['seen TIMESTAMP(6) NULL', "'2024-03-10 02:30:00.000001'", "'2001-01-01'"],
    ['span TIME(3)', "'-838:59:58.5'", "'00:00:01'"],
    ['doc JSON', `'{"b": 1.5, "a": "it''s"}'`, "'null'"],
    ['bits BIT(10)', "b'1000000001'", "b'0'"],
    ["size ENUM('s', '2', 'l')", "'2'", "'l'"],
    ["tags SET('a', 'b')", "'a,b'", "''"],
    ['spot POINT', 'POINT(1.5, 2)', 'NULL'],
  ],
  sqlite: [
    [
      'note TEXT',
      "'it''s \\' || char(13, 10) || '.quit' || char(10) || 'go' || char(10, 0) || '; -- 😀 '",
      "''",
    ],
    ['photo BLOB', "unhex(replace(hex(zeroblob(20000)), '00', '00ff5c27'))", "x''"],
    ['huge INTEGER', '9223372036854775807', "'not a number'"],
    ['wide REAL', '0.1 + 0.2', '9e999'],
    ['exact DECIMAL(10,2)', '1.1', '3'],
    ['seen DATETIME', "'2024-03-10T02:30:00.000Z'", "'2001-01-01T00:00:00.500Z'"],
    ['born DATETIME', "'2024-03-10 02:30:00'", "'2001-01-01 00:00:00'"],
    ['loose', '1.0', "'1'"],
  ],
};

const MARIADB_COLUMNS: typeof COLUMNS.mysql = [
  ...COLUMNS.mysql,
  ['token UUID', "'123e4567-e89b-12d3-a456-426614174000'", "'00000000-0000-0000-0000-000000000000'"],
  ['host INET6', "'::ffff:10.0.0.1'", "'1:0:2:3:4:5:6:7'"],
  ['peer INET4', "'10.0.0.1'", 'NULL'],
];

/** The key, and columns that the database fills by itself. */
const OWN: Record<Engine, string> = {
  postgresql:
    'id int GENERATED ALWAYS AS IDENTITY PRIMARY KEY, qty int, twice int GENERATED ALWAYS AS (qty * 2) STORED',
  mysql: 'id INT AUTO_INCREMENT PRIMARY KEY, qty INT, twice INT AS (qty * 2) STORED',
  mariadb: 'id INT AUTO_INCREMENT PRIMARY KEY, qty INT, twice INT AS (qty * 2) VIRTUAL',
  sqlite: 'id INTEGER PRIMARY KEY, qty INT, twice INT AS (qty * 2)',
};

export const EVERY_COLUMN = {
  options: { comparisonProfile: 'STRICT', skipLobColumns: false, skipByteArrayColumns: false },
};

/** Rows 1 and 2 differ in every column, 3 and 4 are only on the source, 5 and 6 only on the target, and 7 matches. */
export function awkwardPair(engine: Engine, defaults = {}) {
  const columns = engine === 'mariadb' ? MARIADB_COLUMNS : COLUMNS[engine];
  const names = columns.map(([definition]) => definition.split(' ')[0]);
  const table = (rows: [id: number, which: 1 | 2][]): string[] => [
    `CREATE TABLE items (${OWN[engine]}, ${columns.map(([definition]) => definition).join(', ')})`,
    ...rows.map(
      ([id, which]) =>
        `INSERT INTO items (id, qty, ${names}) ${engine === 'postgresql' ? 'OVERRIDING SYSTEM VALUE' : ''}
         VALUES (${id}, ${which}, ${columns.map((column) => column[which])})`,
    ),
  ];
  const rows = (text: string) => text.split(' ').map((row) => row.split(':').map(Number) as [number, 1 | 2]);
  return pairOf(
    table(rows('1:1 2:2 3:1 4:2 7:1')),
    table(rows('1:2 2:1 5:1 6:2 7:1')),
    [engine, engine],
    defaults,
  );
}
