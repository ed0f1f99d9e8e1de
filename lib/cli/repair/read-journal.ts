/** Checks a whole journal before anything is undone, and keeps only where each batch is. */
import { createReadStream } from 'node:fs';
import { type FileHandle, open } from 'node:fs/promises';
import { at } from '../../core/at';
import type { Endpoint } from '../../core/endpoint';
import { isRowproofError, messageOf, RowproofError } from '../../core/errors';
import type { FixKind } from '../../core/reconcile/decide-fix';
import type { WriteSet } from '../../engine/repair/journal';
import {
  CHECKSUM_LENGTH,
  checksumOf,
  firstLine,
  FORMAT,
  type JournalRecord,
  type WrittenTable,
} from './journal-format';
import { refuseOtherTarget } from './target-mark';

export interface StoredBatch {
  /** Of its table. */
  index: number;
  start: number;
  length: number;
  counts: Record<FixKind, number>;
  /** While it is in doubt: those of its writes that no later batch has made again. */
  doubtful?: Set<string>;
  discarded?: boolean;
}

export interface StoredJournal {
  start: Extract<JournalRecord, { type: 'start' }>;
  tables: Map<number, WrittenTable>;
  batches: StoredBatch[];
  /** Absent when the repair was cut short. */
  end?: Extract<JournalRecord, { type: 'end' }>;
  /** Of its last record, and so of all of them. */
  checksum: string;
  read(batch: StoredBatch): Promise<WriteSet>;
  close(): Promise<void>;
}

const NEWLINE = 10;
const PREFIX = CHECKSUM_LENGTH + 1;

/** A last line with no end is left out: a crash tore it, so no commit followed it. */
async function* linesOf(path: string, start: number): AsyncGenerator<Buffer> {
  let pieces: Buffer[] = [];
  for await (const chunk of createReadStream(path, {
    start,
    highWaterMark: 1 << 20,
  }) as AsyncIterable<Buffer>) {
    let from = 0;
    for (let end; (end = chunk.indexOf(NEWLINE, from)) >= 0; from = end + 1) {
      yield Buffer.concat([...pieces, chunk.subarray(from, end)]);
      pieces = [];
    }
    pieces.push(chunk.subarray(from));
  }
}

async function bytesAt(file: FileHandle, start: number, length: number): Promise<string> {
  const { buffer, bytesRead } = await file.read(Buffer.alloc(length), 0, length, start);
  return buffer.toString('utf8', 0, bytesRead);
}

async function scan(path: string, file: FileHandle): Promise<Omit<StoredJournal, 'read' | 'close'>> {
  const refuse = (why: string): never => {
    throw new RowproofError('INVALID_INPUT', `"${path}" ${why}.`);
  };
  let position = firstLine(0).length;
  const first = await bytesAt(file, 0, position);
  if (!first.startsWith(`${FORMAT} `)) refuse('is not a journal of "rowproof repair"');
  const flushed = Number(/\d+(?=\n$)/.exec(first)?.[0]);
  if (first !== firstLine(flushed)) refuse('is a damaged journal: its first line has changed');

  const [tables, batches, inDoubt] = [
    new Map<number, WrittenTable>(),
    [] as StoredBatch[],
    new Map<number, StoredBatch>(),
  ];
  let start: StoredJournal['start'] | undefined;
  let end: StoredJournal['end'];
  let [checksum, number] = ['', 1];
  for await (const line of linesOf(path, position)) {
    number++;
    const json = line.subarray(PREFIX);
    checksum = checksumOf(checksum, json);
    if (line.toString('latin1', 0, PREFIX) !== `${checksum} `)
      refuse(`is a damaged journal: line ${number} has changed`);
    const record = JSON.parse(json.toString()) as JournalRecord;
    if (record.type === 'start') start = record;
    else if (record.type === 'table') tables.set(record.index, record);
    else if (record.type === 'end') end = record;
    else if (record.type === 'batch') {
      const doubtful = new Set(record.writes.map(({ id }) => id));
      for (const earlier of inDoubt.values()) for (const id of doubtful) earlier.doubtful?.delete(id);
      const counts = { insert: 0, update: 0, delete: 0 };
      for (const { kind } of record.writes) counts[kind]++;
      const batch = { counts, index: record.index, start: position + PREFIX, length: json.length, doubtful };
      inDoubt.set(batches.push(batch) - 1, batch);
    } else {
      Object.assign(at(batches, record.batch), {
        doubtful: undefined,
        discarded: record.type === 'discarded',
      });
      inDoubt.delete(record.batch);
    }
    position += line.length + 1;
  }
  if (!start || batches.length < flushed) return refuse('is a damaged journal: its end is missing');
  return { start, tables, batches, end, checksum };
}

/** Refuses a file that is no whole journal of this target. */
export async function readJournal(path: string, target: Endpoint): Promise<StoredJournal> {
  let opened: FileHandle | undefined;
  try {
    const file = (opened = await open(path));
    const journal = await scan(path, file);
    await refuseOtherTarget(journal.start.target, target);
    return {
      ...journal,
      read: async ({ start, length }) => JSON.parse(await bytesAt(file, start, length)) as WriteSet,
      close: () => file.close(),
    };
  } catch (error) {
    await opened?.close();
    if (isRowproofError(error)) throw error;
    throw new RowproofError('INVALID_INPUT', `Cannot read the journal "${path}" (${messageOf(error)}).`);
  }
}
