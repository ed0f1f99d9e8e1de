/** The embedded store's files. PGlite's own file system ignores `fsync`, and lets a full disk stop the database dead. */
import { fsyncSync, writeSync } from 'node:fs';
import { NodeFS } from '@electric-sql/pglite/nodefs';
import { isOutOfSpace } from '../../core/disk-full';
import { flush } from '../flush';
import { type Reserve, RESERVE_BYTES } from './reserve';

/** The part of Emscripten's NODEFS that is replaced. */
interface Stream {
  path: string;
  nfd: number;
  node: { isFolder: boolean };
}
interface HostFiles {
  realPath(node: Stream['node']): string;
  /** Turns Node's error into the `errno` that PostgreSQL sees. */
  tryFSOperation<T>(operation: () => T): T;
  stream_ops: {
    fsync(stream: Stream): number;
    write(stream: Stream, bytes: Int8Array, offset: number, length: number, position: number): number;
  };
}

function noSpace(): Error {
  return Object.assign(new Error('No space is left'), { code: 'ENOSPC' });
}

/**
 * On a full disk PostgreSQL survives a table that cannot grow, by failing the statement, but not a log that cannot.
 * So the log draws on the reserve unnoticed. A table's write fails and then frees a step, in which the failure can be recorded.
 * A temporary file is refused until the reserve is whole again, which is how the health check learns of it.
 */
export class Disk extends NodeFS {
  constructor(
    folder: string,
    private readonly reserve: Reserve,
  ) {
    super(folder);
  }

  override async init(...given: Parameters<NodeFS['init']>): ReturnType<NodeFS['init']> {
    const { emscriptenOpts } = await super.init(...given);
    emscriptenOpts.preRun?.push(({ NODEFS }) => {
      const files = NODEFS as unknown as HostFiles;
      files.stream_ops.fsync = ({ nfd, node }) => {
        files.tryFSOperation(() => (node.isFolder ? flush(files.realPath(node)) : fsyncSync(nfd)));
        return 0;
      };
      files.stream_ops.write = (stream, bytes, offset, length, position) =>
        files.tryFSOperation(() => this.write(stream, bytes.subarray(offset, offset + length), position));
    });
    return { emscriptenOpts };
  }

  private write({ path, nfd }: Stream, bytes: Int8Array, position: number): number {
    if (position === 0 && path.includes('/pgsql_tmp/') && !this.reserve.refill()) throw noSpace();
    for (let done = 0; done < bytes.length;) {
      try {
        done += writeSync(nfd, bytes, done, bytes.length - done, position + done);
      } catch (error) {
        if (!isOutOfSpace(error)) throw error;
        const isTable = path.includes('/base/');
        if (!this.reserve.spend(isTable ? RESERVE_BYTES / 2 : 0) || isTable) throw noSpace();
      }
    }
    return bytes.length;
  }
}
