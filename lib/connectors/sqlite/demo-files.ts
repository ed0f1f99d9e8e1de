import { existsSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { type Both, bothSides } from '../../core/side';

export const demoTables = ['customers', 'big_orders', 'text_keys'];

const customers = (amount: string, fraction: number, extra: string): string => `
  CREATE TABLE customers (
    id INTEGER PRIMARY KEY, name VARCHAR(60) NOT NULL, code CHAR(8), amount ${amount}, rating FLOAT, weight DOUBLE,
    created DATETIME(${fraction}), renews DATE, seen TIMESTAMP(6), logo BLOB, note TEXT${extra}
  );`;

const SHARED = `
  CREATE TABLE big_orders (id INTEGER PRIMARY KEY, customer_id INTEGER NOT NULL, status VARCHAR(12) NOT NULL, total DECIMAL(12,2) NOT NULL, created DATETIME(0) NOT NULL);
  WITH RECURSIVE g(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM g WHERE n < 20000)
  INSERT INTO big_orders SELECT n, 1 + n % 6, CASE n % 3 WHEN 0 THEN 'PAID' WHEN 1 THEN 'OPEN' ELSE 'SHIPPED' END,
    (500 + n * 7919 % 90000) / 100.0, datetime('2026-01-01', '+' || n || ' minutes') FROM g;
  CREATE TABLE text_keys (code VARCHAR(20) PRIMARY KEY NOT NULL, label TEXT);
  INSERT INTO text_keys VALUES ('10', 'ten'), ('9', 'nine'), ('A1', 'upper case'), ('a1', 'lower case'), ('_x', 'underscore'), ('b2', 'second shelf');`;

/** The target holds harmless conversions, and planted differences of every common type. It also lacks a column and an index. */
const SCRIPTS: Both<string> = {
  source: `${customers('DECIMAL(12,4)', 6, ', segment VARCHAR(20)')} ${SHARED}
    INSERT INTO customers VALUES
      (1, 'North Harbour Supplies', 'NHS', 99.995, 21.21, 0.1, '2026-03-01 10:15:30.123456', '2027-03-01', '2026-03-01 09:00:00', x'deadbeef', 'trail  ', 'wholesale'),
      (2, 'Cedar Street Bakery', 'CSB', 10.5, 3.14159, 2.5, '2026-03-02 23:59:59.999999', '2027-03-02', '2026-03-02 09:00:00', NULL, '', 'retail'),
      (3, 'Café Lumière', 'CL', 0.0049, 4.5, 1.25, '2026-03-08 02:30:00', '2027-03-08', '2026-03-08 02:30:00', NULL, 'Ships to C:\\depot\\east', 'retail'),
      (4, 'Orchard Lane Books', 'OLB', 1250, 4.75, 12, '2026-03-09 08:00:00.5', NULL, '2026-03-09 08:00:00', NULL, 'line1' || char(13, 10) || 'line2', 'retail'),
      (5, 'Blue Ridge Outfitters', 'BRO', 310.25, 3.5, 7.5, '2026-03-10 12:00:00', '2027-03-10', '2026-03-10 12:00:00', NULL, 'Net 30', 'wholesale'),
      (6, 'Granite Peak Tools', 'GPT', 48, 5, 0.75, '2026-03-11 16:45:00', '2027-03-11', '2026-03-11 16:45:00', NULL, NULL, 'trade');
    INSERT INTO text_keys VALUES ('maple', 'lower case on the source');
    CREATE INDEX big_orders_by_customer ON big_orders (customer_id);`,
  target: `${customers('DECIMAL(12,2)', 3, '')} ${SHARED}
    INSERT INTO customers VALUES
      (1, 'North Harbour Supplies', 'NHS', 100, 21.21, 0.1, '2026-03-01 10:15:30.123', '2027-03-01', '2026-03-01 09:00:00', x'deadbeef', 'trail'),
      (2, 'Cedar Street Bakery', 'CSB', 10.51, 3.14159, 2.5, '2026-03-03 00:00:00', '2027-03-02', '2026-03-02 09:00:00', NULL, NULL),
      (3, 'CafÃ© LumiÃ¨re', 'CL', 0, 4.5, 1.25, '2026-03-08 02:30:00', '2027-03-08', '2026-03-08 04:30:00', NULL, 'Ships to C:depoteast'),
      (4, 'Orchard Lane Books', 'OLB', 1250, 4.75, 12, '2026-03-09 08:00:00.5', NULL, '2026-03-09 08:00:00', NULL, 'line1' || char(10) || 'line2'),
      (5, ' Blue Ridge Outfitters', 'BRO', 310.25, 3.5, 7.5, '2026-03-10 12:00:00', '2027-03-10', '2026-03-10 12:00:00', NULL, 'net 30'),
      (7, 'Closed account', 'OLD', 0, 0, 0, '2025-01-05 09:30:00', NULL, '2025-06-30 17:00:00', NULL, 'Deleted on the source');
    DELETE FROM big_orders WHERE id IN (1500, 12000);
    UPDATE big_orders SET status = 'OPEN' WHERE id = 7002;
    UPDATE big_orders SET total = total * 10 WHERE id = 13400;
    INSERT INTO text_keys VALUES ('Maple', 'lower case on the source');
    UPDATE text_keys SET label = 'second' WHERE code = 'b2';`,
};

/** Returns the files' URLs. A file that is already there is never overwritten. */
export function writeDemoFiles(folder: string): Both<string> {
  return bothSides((side) => {
    const name = `demo-${side}.db`;
    if (!existsSync(join(folder, name)))
      new Database(join(folder, name)).exec(`BEGIN; ${SCRIPTS[side]} COMMIT;`).close();
    return `sqlite:${name}`;
  });
}
