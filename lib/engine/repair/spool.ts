import { SpillFile } from '../../connectors/shared/spill-file';

const CHUNK_CHARACTERS = 1 << 18;

/** A list of plain data, of which only the end is in memory. A short one never reaches the disk. */
export class Spool<T> {
  length = 0;
  private readonly file = new SpillFile();
  private readonly spilled: (() => Buffer)[] = [];
  private tail = '';

  push(entry: T): void {
    this.length++;
    this.tail += `${this.tail && ','}${JSON.stringify(entry)}`;
    if (this.tail.length < CHUNK_CHARACTERS) return;
    this.spilled.push(this.file.put(Buffer.from(this.tail)));
    this.tail = '';
  }

  *read(order?: 'backwards'): Generator<T[]> {
    const chunks = [...this.spilled, () => this.tail];
    for (const fetch of order ? chunks.reverse() : chunks) {
      const entries = JSON.parse(`[${fetch().toString()}]`) as T[];
      if (entries.length > 0) yield order ? entries.reverse() : entries;
    }
  }

  /** Reads it for the last time. */
  *drain(order?: 'backwards'): Generator<T[]> {
    try {
      yield* this.read(order);
    } finally {
      this.close();
    }
  }

  close(): void {
    this.file.close();
  }
}
