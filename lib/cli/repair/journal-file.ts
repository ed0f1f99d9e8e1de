import { closeSync, fchmodSync, fsyncSync, openSync, rmSync, writeSync } from 'node:fs';
import { dirname } from 'node:path';
import { diskFull, isOutOfSpace } from '../../core/disk-full';
import { messageOf, RowproofError } from '../../core/errors';
import type { Receipt, WriteSet } from '../../engine/repair/journal';
import { flush } from '../../store/flush';
import { checksumOf, firstLine, type JournalRecord, type WrittenTable } from './journal-format';

/** A new journal. Each record is appended whole before the next, so only the last can be torn. */
export class JournalFile {
  batches = 0;
  private readonly descriptor: number;
  private readonly described = new Set<number>();
  private size = 0;
  private checksum = '';

  constructor(
    readonly path: string,
    start: Extract<JournalRecord, { type: 'start' }>,
  ) {
    this.descriptor = this.orRefuse(() => openSync(path, 'wx', 0o600));
    try {
      this.orRefuse(() => fchmodSync(this.descriptor, 0o600));
      this.append(start, firstLine(0));
      this.flush();
    } catch (error) {
      this.close('failed');
      throw error;
    }
  }

  /** The images are on the disk when it returns. */
  keep(index: number, table: WrittenTable, { columns, writes }: WriteSet): Receipt {
    if (!this.described.has(index)) this.append({ type: 'table', index, ...table });
    this.described.add(index);
    const images = writes.map(({ id, kind, before, after }) => ({ id, kind, before, after }));
    this.append({ type: 'batch', index, columns, writes: images });
    this.flush();
    const batch = this.batches++;
    this.write(Buffer.from(firstLine(this.batches)), 0);
    return {
      confirm: () => Promise.resolve(this.append({ type: 'landed', batch })),
      discard: () => Promise.resolve(this.append({ type: 'discarded', batch })),
    };
  }

  append(record: JournalRecord, opening = ''): void {
    const json = JSON.stringify(record);
    const checksum = checksumOf(this.checksum, json);
    const line = Buffer.from(`${opening}${checksum} ${json}\n`);
    this.write(line, this.size);
    [this.size, this.checksum] = [this.size + line.length, checksum];
  }

  flush(): void {
    this.orRefuse(() => {
      fsyncSync(this.descriptor);
      flush(dirname(this.path));
    });
  }

  /** A repair that failed before its first commit leaves no file, so that the same command can be given again. */
  close(ending: 'done' | 'failed'): void {
    closeSync(this.descriptor);
    if (ending === 'failed' && this.batches === 0) rmSync(this.path, { force: true });
  }

  private write(bytes: Buffer, position: number): void {
    for (let done = 0; done < bytes.length;)
      done += this.orRefuse(() =>
        writeSync(this.descriptor, bytes, done, bytes.length - done, position + done),
      );
  }

  private orRefuse<T>(work: () => T): T {
    try {
      return work();
    } catch (error) {
      if (isOutOfSpace(error)) throw diskFull(`the journal "${this.path}"`);
      throw new RowproofError(
        'INVALID_INPUT',
        (error as NodeJS.ErrnoException).code === 'EEXIST'
          ? `"${this.path}" exists, and a journal is never overwritten. Name a new file.`
          : `Cannot write the journal "${this.path}" (${messageOf(error)}).`,
      );
    }
  }
}
