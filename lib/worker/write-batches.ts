/** How images are kept: one compressed document for each transaction, which costs the store far less than a row for each write. */
import { promisify } from 'node:util';
import { gunzip, gzip } from 'node:zlib';
import { at } from '../core/at';
import type { FixKind } from '../core/reconcile/decide-fix';
import { isNull, NULL, type Present, type Row, type ValueType } from '../core/values/value';
import type { Write, WriteSet } from '../engine/repair/journal';
import { store, type Transaction } from '../store/client';
import { envelope, parseDocument } from '../store/documents';

/** Bare text has the type that `Document.types` gives its column. */
type Cells = (string | Present | null)[];

/** The writes are in the order of the batch's `ids`. */
interface Document {
  columns: string[];
  types: (ValueType | null)[];
  writes: [kind: FixKind, before: Cells | null, after: Cells | null, remaining: Write['remaining'] | null][];
}

const documentSchema = envelope<Document>('columns', 'types', 'writes');

function toDocument({ columns, writes }: WriteSet): Document {
  const types: Document['types'] = columns.map(() => null);
  const cellsOf = (row: Row | null): Cells | null =>
    row &&
    row.map((value, index) => {
      if (isNull(value)) return null;
      return (types[index] ??= value.type) === value.type ? value.value : value;
    });
  return {
    columns,
    types,
    writes: writes.map((write) => [
      write.kind,
      cellsOf(write.before),
      cellsOf(write.after),
      write.remaining ?? null,
    ]),
  };
}

function fromDocument({ columns, types, writes }: Document, ids: string[]): WriteSet {
  const rowOf = (cells: Cells | null): Row | null =>
    cells &&
    cells.map((cell, index) =>
      typeof cell === 'string' ? { type: types[index] ?? 'Text', value: cell } : (cell ?? NULL),
    );
  return {
    columns,
    writes: writes.map(([kind, before, after, remaining], index) => ({
      id: at(ids, index),
      kind,
      before: rowOf(before),
      after: rowOf(after),
      remaining: remaining ?? undefined,
    })),
  };
}

/** Does the slow part at once. What it returns stores the batch, and gives its id. */
export async function packBatch(
  reconciliationId: string,
  set: WriteSet,
): Promise<(transaction: Transaction) => Promise<number>> {
  const json = JSON.stringify(toDocument(set));
  const images = await promisify(gzip)(json, { level: 1, chunkSize: 1 << 18 });
  const ids = set.writes.map(({ id }) => id).join(' ');
  const count = (kind: FixKind): number => set.writes.filter((write) => write.kind === kind).length;
  return async (transaction) => {
    const rows = await transaction.$queryRaw<{ id: number }[]>`
      INSERT INTO "WriteBatch" ("reconciliationId", ids, inserted, updated, deleted, size, images)
      VALUES (${reconciliationId}, string_to_array(${ids}, ' '), ${count('insert')}, ${count('update')}, ${count('delete')}, ${json.length}, ${images})
      RETURNING id`;
    return at(rows, 0).id;
  };
}

export async function readBatch(id: number): Promise<WriteSet> {
  const { images, ids } = await store().writeBatch.findUniqueOrThrow({
    where: { id },
    select: { images: true, ids: true },
  });
  const text = (await promisify(gunzip)(images)).toString();
  return fromDocument(parseDocument(documentSchema, text, `WriteBatch.images of ${id}`), ids);
}
