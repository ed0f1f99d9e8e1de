import fc from 'fast-check';

/** A column type on each server, with values whose text is equal only when they are. */
interface Kind {
  mysql: string;
  postgresql: string;
  values: fc.Arbitrary<string>;
  literal?: (value: string, engine: string) => string;
}

const quote = (text: string) => `'${text.replaceAll("'", "''")}'`;
const words = (letters: string) => fc.string({ unit: fc.constantFrom(...letters), maxLength: 5 });
const LETTERS = 'aAbé ,"\'\\\t%Ｚ🌳';
const whole = (min: bigint, max: bigint) => fc.bigInt({ min, max }).map(String);
const moments = (min: string, max: string) =>
  fc
    .tuple(
      fc.date({ min: new Date(min), max: new Date(max), noInvalidDate: true }),
      fc.constantFrom('000', '001', '500'),
    )
    .map(([date, micros]) => date.toISOString().replace('T', ' ').replace('Z', micros));
const ANY_MOMENT = moments('1000-01-01', '9999-12-31');
const finite = { noNaN: true, noDefaultInfinity: true };
const hex = (lengths) => fc.uint8Array(lengths).map((bytes) => Buffer.from(bytes).toString('hex'));
const asBytes = (value: string, engine: string) => (engine === 'mysql' ? `X'${value}'` : `'\\x${value}'`);

const KEY_KINDS: Kind[] = [
  { mysql: 'tinyint', postgresql: 'smallint', values: whole(-3n, 12n) },
  { mysql: 'bigint', postgresql: 'bigint', values: whole(-(2n ** 63n), 2n ** 63n - 1n) },
  { mysql: 'bigint unsigned', postgresql: 'numeric(20)', values: whole(0n, 2n ** 64n - 1n) },
  {
    mysql: 'decimal(30,4)',
    postgresql: 'numeric(32,4)',
    values: whole(-(10n ** 25n), 10n ** 25n).map((n) => `${n}e-4`),
  },
  { mysql: 'double', postgresql: 'float8', values: fc.double(finite).map(String) },
  { mysql: 'float', postgresql: 'real', values: fc.float(finite).map(String) },
  { mysql: 'tinyint(1)', postgresql: 'boolean', values: whole(0n, 1n) },
  { mysql: 'varchar(9) COLLATE utf8mb4_0900_bin', postgresql: 'text COLLATE "C"', values: words(LETTERS) },
  { mysql: 'varchar(9)', postgresql: 'varchar(9)', values: words('aB_-9é') },
  { mysql: 'char(6) CHARACTER SET latin1 COLLATE latin1_bin', postgresql: 'char(8)', values: words('aAé€-') },
  {
    mysql: "enum('small','large','Huge')",
    postgresql: 'size',
    values: fc.constantFrom('small', 'large', 'Huge'),
  },
  { mysql: 'varbinary(9)', postgresql: 'bytea', values: hex({ maxLength: 3 }), literal: asBytes },
  { mysql: 'char(36)', postgresql: 'uuid', values: fc.uuid() },
  {
    mysql: 'binary(16)',
    postgresql: 'uuid',
    values: hex({ minLength: 16, maxLength: 16 }),
    literal: (value, engine) => (engine === 'mysql' ? `X'${value}'` : quote(value)),
  },
  { mysql: 'date', postgresql: 'date', values: ANY_MOMENT.map((text) => text.slice(0, 10)) },
  { mysql: 'time(6)', postgresql: 'time', values: ANY_MOMENT.map((text) => text.slice(11)) },
  { mysql: 'datetime(6)', postgresql: 'timestamp', values: ANY_MOMENT },
  { mysql: 'timestamp(6)', postgresql: 'timestamptz', values: moments('1971-01-01', '2037-01-01') },
  {
    mysql: 'bit(5)',
    postgresql: 'bit(5)',
    values: fc.nat(31).map((n) => n.toString(2).padStart(5, '0')),
    literal: (value) => `b'${value}'`,
  },
];

const KINDS: Kind[] = [
  ...KEY_KINDS,
  { mysql: 'text', postgresql: 'text', values: words(`${LETTERS}\r\n`) },
  {
    mysql: 'json',
    postgresql: 'jsonb',
    values: fc
      .array(fc.oneof(fc.integer(), words(LETTERS), fc.constant(null), fc.record({ a: fc.boolean() })), {
        maxLength: 3,
      })
      .map((json) => JSON.stringify(json)),
  },
];

type Cell = string | null;
type Fate = 'equal' | 'missing' | 'extra' | 'edited';
interface RandomRow {
  key: string[];
  cells: Cell[];
  /** What an edited row holds on the target. */
  others: Cell[];
  fate: Fate;
}

function tableOf(keys: Kind[], kinds: Kind[], rows: RandomRow[]) {
  const all = [...keys, ...kinds];
  const rowsOn = (side) =>
    rows.flatMap(({ key, cells, others, fate }, n) =>
      fate === (side === 'source' ? 'extra' : 'missing')
        ? []
        : [{ n, values: [...key, ...(side === 'target' && fate === 'edited' ? others : cells)] }],
    );
  return {
    columns: all.map(({ mysql }) => mysql),
    rows,
    counts: { sourceRowsScanned: rowsOn('source').length, targetRowsScanned: rowsOn('target').length },
    /** Each difference by its row's number, which column `n` holds. */
    planted: rows.flatMap(({ cells, others, fate }, n) => {
      if (fate === 'missing' || fate === 'extra')
        return `MISSING_IN_${fate === 'extra' ? 'SOURCE' : 'TARGET'} ${n}`;
      const edited = cells.flatMap((cell, at) =>
        fate === 'edited' && cell !== others[at] ? `c${keys.length + at}` : [],
      );
      return edited.length === 0 ? [] : `ROW_MISMATCH ${n} ${edited.join(' ')}`;
    }),
    statements(name: string, engine: string, side: 'source' | 'target') {
      const literal = (value: Cell, at: number) =>
        value === null ? 'NULL' : (all[at].literal ?? quote)(value, engine);
      const tuples = rowsOn(side).map(({ n, values }) => `(${n}, ${values.map(literal)})`);
      return [
        `CREATE TABLE ${name} (n int, ${all.map((kind, at) => `c${at} ${kind[engine]}`)}, PRIMARY KEY (${keys.map((_, at) => `c${at}`)}))`,
        ...(tuples.length > 0 ? [`INSERT INTO ${name} VALUES ${tuples}`] : []),
      ];
    },
  };
}

export const randomTable = fc
  .tuple(
    fc.array(fc.constantFrom(...KEY_KINDS), { minLength: 1, maxLength: 3 }),
    fc.array(fc.constantFrom(...KINDS), { minLength: 1, maxLength: 5 }),
  )
  .chain(([keys, kinds]) => {
    const cells = fc.tuple(...kinds.map(({ values }) => fc.option(values)));
    const row = fc
      .record({
        key: fc.tuple(...keys.map(({ values }) => values)),
        cells,
        others: cells,
        kept: fc.tuple(...kinds.map(() => fc.boolean())),
        fate: fc.constantFrom<Fate>(...Array(12).fill('equal'), 'missing', 'extra', 'edited', 'edited'),
      })
      .map(({ kept, ...row }) => ({
        ...row,
        others: row.others.map((other, at) => (kept[at] ? row.cells[at] : other)),
      }));
    return fc
      .uniqueArray(row, { maxLength: 80, size: 'max', selector: ({ key }) => JSON.stringify(key) })
      .map((rows) => tableOf(keys, kinds, rows));
  });
