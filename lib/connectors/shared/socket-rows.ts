import type { Duplex } from 'node:stream';
import type { Batch } from '../../core/values/batch';
import { SpillFile } from './spill-file';

/** Follows one protocol's answer to one query. */
export interface ResultParser {
  /**
   * Takes the whole messages at the start of `bytes` and reports each cell to `cells`. Returns how
   * many bytes it took, and how many, counted from there, it needs before it can go on.
   */
  parse(bytes: Buffer, cells: CellList): { taken: number; needed: number };
  /** The answer is whole. What follows, such as a server's farewell to an idle client, is no part of it. */
  done: boolean;
  error?: Error;
}

export class CellList {
  /** Where in the batch the bytes being parsed begin. */
  base = 0;
  private offsets = new Int32Array(1 << 10);
  private length = 0;

  add(start: number, end: number): void {
    if (this.length === this.offsets.length) {
      const larger = new Int32Array(this.length * 2);
      larger.set(this.offsets);
      this.offsets = larger;
    }
    this.offsets[this.length++] = start < 0 ? start : start + this.base;
    this.offsets[this.length++] = start < 0 ? end : end + this.base;
  }

  take(): Int32Array {
    const taken = this.offsets.slice(0, this.length);
    this.length = 0;
    return taken;
  }
}

/** Servers send a few kilobytes at a time, and each batch's edge costs the merge as much as a hundred rows. */
const BATCH_BYTES = 1 << 18;
/** Rows of a slow answer wait no longer than this for their batch to fill. */
const LONGEST_WAIT_MS = 50;

/** Gathers the chunks of one answer into batches. */
class Gatherer {
  readonly ready: Batch[] = [];
  readyBytes = 0;
  /** Batches on disk. They come before those that are ready. */
  private readonly shelved: (() => Batch)[] = [];
  readonly shelf = new SpillFile();
  private readonly cells = new CellList();
  /** From the start of the batch being gathered. */
  private room: Buffer = Buffer.alloc(0);
  private parsed = 0;
  private filled = 0;
  private needed = 1;

  constructor(
    private readonly parser: ResultParser,
    private readonly width: number,
  ) {}

  add(chunk: Buffer): void {
    if (this.room.length === 0) {
      // Most answers are one chunk, which needs no copy.
      this.room = chunk;
    } else {
      if (this.filled + chunk.length > this.room.length) this.makeRoom(chunk.length);
      this.room.set(chunk, this.filled);
    }
    this.filled += chunk.length;
    if (this.filled - this.parsed < this.needed) return;
    this.cells.base = this.parsed;
    const { taken, needed } = this.parser.parse(this.room.subarray(this.parsed, this.filled), this.cells);
    this.parsed += taken;
    this.needed = needed;
    if (this.parser.done) this.flush();
  }

  /** Makes a batch of the whole rows so far. */
  flush(): void {
    const offsets = this.cells.take();
    if (offsets.length > 0) {
      const bytes = this.room.subarray(0, this.parsed);
      this.ready.push({ bytes, offsets, rows: offsets.length / 2 / this.width });
      this.readyBytes += bytes.length;
    }
    this.room = this.room.subarray(this.parsed);
    this.filled -= this.parsed;
    this.parsed = 0;
  }

  shelve(): void {
    for (const { bytes, offsets, rows } of this.ready.splice(0)) {
      const fetchBytes = this.shelf.put(bytes);
      const fetchOffsets = this.shelf.put(Buffer.from(offsets.buffer));
      this.shelved.push(() => ({
        bytes: fetchBytes(),
        offsets: new Int32Array(fetchOffsets().buffer),
        rows,
      }));
    }
    this.readyBytes = 0;
  }

  take(): Batch | undefined {
    if (this.shelved.length > 0) return this.shelved.shift()?.();
    const batch = this.ready.shift();
    this.readyBytes -= batch?.bytes.length ?? 0;
    return batch;
  }

  private makeRoom(more: number): void {
    this.flush();
    const larger = Buffer.allocUnsafe(Math.max(BATCH_BYTES, Math.max(this.needed, this.filled) + more));
    this.room.copy(larger, 0, 0, this.filled);
    this.room = larger;
  }
}

/** The server keeps working this far ahead of the reader. */
const READ_AHEAD_BYTES = 1 << 20;

export interface SocketQuery {
  socket: Duplex;
  request: Buffer;
  parser: ResultParser;
  width: number;
  lost(): Error;
  /** Called when the reader leaves before the answer ends; the connection is then unusable. */
  abandon(): Promise<void>;
  /** While this holds, the server is not kept waiting: rows that the reader is not ready for go to disk. */
  isUrgent?(): boolean;
}

/**
 * Runs one query on an idle driver's socket, in the driver's place. Cells stay in the buffers in
 * which they arrived: the drivers would make a string of each, which costs more than the databases' own work.
 */
export async function* socketRows({
  socket,
  request,
  parser,
  width,
  lost,
  abandon,
  isUrgent,
}: SocketQuery): AsyncGenerator<Batch> {
  if (socket.destroyed || !socket.writable) throw lost();
  const gatherer = new Gatherer(parser, width);
  const state = { closed: false, failure: undefined as Error | undefined, wake: (): void => undefined };

  function keepPace(): void {
    if (gatherer.readyBytes <= READ_AHEAD_BYTES || parser.done) return;
    if (!isUrgent?.()) return void socket.pause();
    try {
      gatherer.shelve();
      socket.resume();
    } catch (error) {
      state.failure = error as Error;
      void abandon();
    }
  }
  const onData = (chunk: Buffer): void => {
    gatherer.add(chunk);
    keepPace();
    if (gatherer.ready.length > 0 || parser.done) state.wake();
  };
  const hurry = setInterval(() => {
    if (gatherer.ready.length === 0) gatherer.flush();
    keepPace();
    state.wake();
  }, LONGEST_WAIT_MS).unref();
  const onClose = (): void => {
    state.closed = true;
    state.wake();
  };

  const driverListeners = socket.listeners('data') as ((chunk: Buffer) => void)[];
  socket.removeAllListeners('data').on('data', onData).on('close', onClose).on('end', onClose);
  socket.write(request);
  try {
    for (;;) {
      if (state.failure) throw state.failure;
      const batch = gatherer.take();
      if (batch) {
        if (gatherer.readyBytes <= READ_AHEAD_BYTES / 2) socket.resume();
        yield batch;
      } else if (parser.done || state.closed) {
        if (parser.error) throw parser.error;
        if (!parser.done) throw lost();
        return;
      } else {
        await new Promise<void>((resolve) => (state.wake = resolve));
      }
    }
  } finally {
    clearInterval(hurry);
    if (!parser.done) await abandon();
    gatherer.shelf.close();
    socket.off('data', onData).off('close', onClose).off('end', onClose);
    if (parser.done) {
      for (const listener of driverListeners) socket.on('data', listener);
      socket.resume();
    }
  }
}
