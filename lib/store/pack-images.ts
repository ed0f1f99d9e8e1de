/** The step of `0012_packed_images`. Like a migration, it spells out both shapes as they were then. */
import { gunzipSync, gzipSync } from 'node:zlib';
import type pg from 'pg';

type Row = { type: string }[] | null;

interface Plain {
  columns: string[];
  types?: unknown;
  writes: { id: string; kind: string; before: Row; after: Row; remaining?: unknown }[];
}

const cellsOf = (row: Row): unknown => row?.map((cell) => (cell.type === 'NullValue' ? null : cell)) ?? null;

/** Rewrites each batch that holds a list of writes as a table of them. */
export async function packImages(client: pg.Client): Promise<void> {
  const batches = await client.query<{ id: number }>(`SELECT id FROM "WriteBatch" WHERE length(images) > 0`);
  for (const { id } of batches.rows) {
    const read = await client.query<{ images: Buffer }>('SELECT images FROM "WriteBatch" WHERE id = $1', [
      id,
    ]);
    const { columns, types, writes } = JSON.parse(gunzipSync(read.rows[0]?.images ?? '').toString()) as Plain;
    if (types) continue;
    const json = JSON.stringify({
      columns,
      types: columns.map(() => null),
      writes: writes.map((one) => [one.kind, cellsOf(one.before), cellsOf(one.after), one.remaining ?? null]),
    });
    await client.query('UPDATE "WriteBatch" SET images = $2, size = $3, ids = $4 WHERE id = $1', [
      id,
      gzipSync(json),
      json.length,
      writes.map((write) => write.id),
    ]);
  }
}
