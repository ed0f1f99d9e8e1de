import { afterAll, beforeAll, expect, it } from 'vitest';
import { dataFile, removeDataFiles } from '../../support/data-files';
import { createDatabase, dropDatabases } from '../../support/databases';
import { runCli } from '../../support/site';

let url: string;
let [clean, doubtful] = ['', ''];

beforeAll(async () => {
  ({ url } = await createDatabase('postgresql', [
    'CREATE TABLE orders (id int PRIMARY KEY, day date)',
    "INSERT INTO orders VALUES (1, '2026-04-03'), (2, NULL)",
  ]));
  clean = dataFile('Orders.csv', 'id,day\n2,\n1,2026-04-03\n');
  doubtful = dataFile('export.csv', 'id;day\n2;NULL\n1;03/04/2026\n');
});
afterAll(() => dropDatabases().then(removeDataFiles));

it('compares a file from the command line, and says what it lacks', async () => {
  const settled = ['--date-order', 'dmy', '--null', 'NULL'];
  const counted = dataFile('orders.csv', 'id,day\n1,1775174400000000000\n2,\n');
  const cases: [string[], number, RegExp][] = [
    [[doubtful, url, '--table', 'orders', '--key', 'id', ...settled], 0, /orders +No differences/],
    [[url, clean], 0, /orders → Orders\.csv +No differences/],
    [[clean, doubtful, '--key', 'id', '--target-date-order', 'MDY', '--json'], 1, /"rowMismatchesCount":2/],
    [[url, doubtful, '--table', 'orders'], 2, /Target: export\.csv: Row 3, column "day".*--date-order/],
    [[doubtful, url], 2, /no table pairs with "export\.csv".*--table/],
    [
      [clean, doubtful, '--target-date-order', 'dmy', '--target-null', 'NULL'],
      0,
      /No differences[^]*Compared without a key/,
    ],
    [[clean, doubtful, '--no-keyless'], 2, /no primary key.*leave --keyless at its default/],
    [[clean, url, '--where', 'id = 1'], 2, /no WHERE condition.*--where-target/],
    [[clean, url, '--header-row', 'two'], 2, /--header-row <number> must be a number/],
    [[counted, url], 1, /their unit in --epoch-unit,/],
    [[counted, url, '--epoch-unit', 'day=nanos'], 0, /No differences/],
    [[counted, url, '--epoch-unit', 'day'], 2, /takes column=unit/],
    [['absent.csv', url], 2, /There is no file absent\.csv/],
  ];
  const results = await Promise.all(cases.map(([flags]) => runCli(['compare', ...flags])));
  expect(results.map(({ code, stdout, stderr }) => [code, stdout + stderr])).toEqual(
    cases.map(([, code, output]) => [code, expect.stringMatching(output)]),
  );
});
