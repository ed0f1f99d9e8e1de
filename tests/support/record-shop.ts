/** A record shop in each database: Chinook if its folder is named, else a few rows with the same traps. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Engine } from './databases';

const CHINOOK = process.env.ROWPROOF_TEST_CHINOOK;
const SCRIPTS = { mysql: 'MySql', mariadb: 'MySql', postgresql: 'PostgreSql', sqlite: 'Sqlite' };

/** The keys of the rows whose text has a backslash, and of those whose text ends in a space. */
export const recordShop = CHINOOK
  ? {
      tables: 11,
      rows: 15_607,
      backslashed: [3435, 3448, 3485, 3499],
      spaced: { customer: [54], invoice: [20, 141, 152, 207, 336, 359, 381] },
    }
  : { tables: 4, rows: 10, backslashed: [2, 3], spaced: { customer: [2], invoice: [2] } };

/** Without the lines that make a database of the script's own. */
function chinook(folder: string, engine: Engine): string[] {
  return readFileSync(join(folder, `Chinook_${SCRIPTS[engine]}.sql`), 'utf8')
    .replace(/^\/\*[^]*?\*\/|^(?:DROP DATABASE|CREATE DATABASE|USE|\\c) .*$/gm, '')
    .split(/;\r?$/m)
    .filter((sql) => sql.trim() !== '');
}

/** MySQL and MariaDB drop a lone backslash from a literal, and PostgreSQL the spaces that end an `N'…'`. */
function miniature(engine: Engine): string[] {
  const statements = [
    'CREATE TABLE Track (TrackId INT PRIMARY KEY, Name NVARCHAR(40) NOT NULL, UnitPrice NUMERIC(10,2))',
    String.raw`INSERT INTO Track VALUES (1, N'água d''ouro', 0.99), (2, N'suite \ one', 1.90), (3, N'a \ b \ c', 2)`,
    'CREATE TABLE PlaylistTrack (PlaylistId INT, TrackId INT, PRIMARY KEY (PlaylistId, TrackId))',
    'INSERT INTO PlaylistTrack VALUES (9, 3), (10, 1), (10, 2)',
    'CREATE TABLE Customer (CustomerId INT PRIMARY KEY, City NVARCHAR(40))',
    "INSERT INTO Customer VALUES (1, NULL), (2, N'tromsø ')",
    'CREATE TABLE Invoice (InvoiceId INT PRIMARY KEY, InvoiceDate DATETIME, BillingCity NVARCHAR(40))',
    "INSERT INTO Invoice VALUES (1, '1962-02-18 00:00:00', N'köln'), (2, '2024-03-10 02:30:00', N'tromsø ')",
  ];
  return statements.map((sql) => {
    if (engine === 'sqlite') return sql.replaceAll("N'", "'");
    if (engine !== 'postgresql') return sql;
    return sql
      .replace(/(?<=[a-z])(?=[A-Z])/g, '_')
      .replaceAll('NVARCHAR', 'VARCHAR')
      .replace('DATETIME', 'TIMESTAMP');
  });
}

export function recordShopSql(engine: Engine): string[] {
  return CHINOOK ? chinook(CHINOOK, engine) : miniature(engine);
}
