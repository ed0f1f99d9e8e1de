import { createDatabase, series } from './databases';

/**
 * A MySQL shop and its PostgreSQL copy, named in each one's habit. `Track` has a lost backslash,
 * a changed price, NULL for empty text, and a row on each side only. `Customer` differs by a trailing space.
 */
export async function createShop() {
  const [source, target] = await Promise.all([
    createDatabase('mysql', [
      'CREATE TABLE Track (TrackId INT PRIMARY KEY, Name VARCHAR(200) NOT NULL, Composer VARCHAR(100), UnitPrice DECIMAL(10,2), AddedAt DATETIME(6), Milliseconds INT)',
      `INSERT INTO Track ${series('mysql', 40, "n, CONCAT('Track ', n), 'Traditional', 0.99, '2026-03-01 10:15:30.123456', n * 1000")}`,
      "UPDATE Track SET Name = 'Suite in D major, for strings and continuo \\\\ Air' WHERE TrackId = 3",
      "UPDATE Track SET Composer = '' WHERE TrackId = 12",
      'CREATE TABLE Customer (CustomerId INT PRIMARY KEY, City VARCHAR(40))',
      "INSERT INTO Customer VALUES (1, 'Lyon '), (2, 'Porto')",
      'CREATE TABLE PlaylistTrack (PlaylistId INT, TrackId INT, PRIMARY KEY (PlaylistId, TrackId))',
      'INSERT INTO PlaylistTrack VALUES (1, 1), (1, 2)',
    ]),
    createDatabase('postgresql', [
      'CREATE TABLE track (track_id int PRIMARY KEY, name varchar(200) NOT NULL, composer varchar(100), unit_price numeric(10,2), added_at timestamp(3), milliseconds int)',
      `INSERT INTO track ${series('postgresql', 41, "n, 'Track ' || n, 'Traditional', 0.99, '2026-03-01 10:15:30.123', n * 1000")} WHERE n <> 20`,
      "UPDATE track SET name = 'Suite in D major, for strings and continuo  Air' WHERE track_id = 3",
      "UPDATE track SET unit_price = 1.99, name = '<b>Track 7</b>' WHERE track_id = 7",
      'UPDATE track SET composer = NULL WHERE track_id = 12',
      'CREATE TABLE customer (customer_id int PRIMARY KEY, city varchar(40))',
      "INSERT INTO customer VALUES (1, 'Lyon'), (2, 'Porto')",
      'CREATE TABLE playlist_track (playlist_id int, track_id int, PRIMARY KEY (playlist_id, track_id))',
      'INSERT INTO playlist_track VALUES (1, 1), (1, 2)',
    ]),
  ]);
  return { source, target };
}

/** `items(id, v)` with `rows` rows, of which every `every`th differs. */
export async function createItems(rows: number, every: number) {
  const table = 'CREATE TABLE items (id INT PRIMARY KEY, v INT)';
  const [source, target] = await Promise.all([
    createDatabase('mysql', [table, `INSERT INTO items ${series('mysql', rows, 'n, n')}`]),
    createDatabase('postgresql', [
      table,
      `INSERT INTO items ${series('postgresql', rows, `n, CASE WHEN n % ${every} = 0 THEN -n ELSE n END`)}`,
    ]),
  ]);
  return { source, target };
}
