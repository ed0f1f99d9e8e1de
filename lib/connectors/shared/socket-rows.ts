import type { Duplex } from 'node:stream';
import type { Batch } from '../../core/values/batch';

/** Follows one protocol's answer to one query. */
export interface ResultParser {
  /**
   * Takes the whole messages at the start of `bytes` and reports each cell to `cells`. Returns how
   * many bytes it took, and how many, counted from there, it needs before it can go on.
   */
  parse(bytes: Buffer, cells: CellList): { taken: number; needed: number };
  /** The server is ready for another query. */
  done: boolean;
  error?: Error;
}

export class CellList {
  private offsets = new Int32Array(1 << 15);
  private length = 0;

  add(start: number, end: number): void {
    if (this.length === this.offsets.length) {
      const larger = new Int32Array(this.length * 2);
      larger.set(this.offsets);
      this.offsets = larger;
    }
    this.offsets[this.length++] = start;
    this.offsets[this.length++] = end;
  }

  take(): Int32Array {
    const taken = this.offsets.slice(0, this.length);
    this.length = 0;
    return taken;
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
}: SocketQuery): AsyncGenerator<Batch> {
  if (socket.destroyed || !socket.writable) throw lost();
  const ready: Batch[] = [];
  const cells = new CellList();
  const state = {
    readyBytes: 0,
    chunks: [] as Buffer[],
    buffered: 0,
    needed: 1,
    closed: false,
    wake: (): void => undefined,
  };

  const onData = (chunk: Buffer): void => {
    state.chunks.push(chunk);
    state.buffered += chunk.length;
    if (state.buffered < state.needed) return;
    const bytes = state.chunks.length === 1 ? chunk : Buffer.concat(state.chunks, state.buffered);
    const { taken, needed } = parser.parse(bytes, cells);
    state.chunks = taken < bytes.length ? [bytes.subarray(taken)] : [];
    state.buffered = bytes.length - taken;
    state.needed = needed;
    const offsets = cells.take();
    if (offsets.length > 0) {
      ready.push({ bytes, offsets, rows: offsets.length / 2 / width });
      state.readyBytes += bytes.length;
      if (state.readyBytes > READ_AHEAD_BYTES && !parser.done) socket.pause();
    }
    state.wake();
  };
  const onClose = (): void => {
    state.closed = true;
    state.wake();
  };

  const driverListeners = socket.listeners('data') as ((chunk: Buffer) => void)[];
  socket.removeAllListeners('data').on('data', onData).on('close', onClose).on('end', onClose);
  socket.write(request);
  try {
    for (;;) {
      const batch = ready.shift();
      if (batch) {
        state.readyBytes -= batch.bytes.length;
        if (state.readyBytes <= READ_AHEAD_BYTES / 2) socket.resume();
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
    if (!parser.done) await abandon();
    socket.off('data', onData).off('close', onClose).off('end', onClose);
    if (parser.done) {
      for (const listener of driverListeners) socket.on('data', listener);
      socket.resume();
    }
  }
}
