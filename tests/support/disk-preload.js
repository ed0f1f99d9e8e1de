/**
 * Loaded into each process of a site, to stand for a disk that only root could mount. Its state is in the folder DISK_STATE.
 * Every flush is copied into `flushed`, which is all that a power cut spares. While `free` exists, files may grow by that many bytes.
 */
import { Buffer } from 'node:buffer';
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { join } from 'node:path';
import process from 'node:process';
import Sqlite from 'better-sqlite3';

const real = { ...fs };
const [FLUSHED, FREE] = ['flushed', 'free'].map((name) => join(process.env.DISK_STATE, name));
const paths = new Map();
/** The ranges of each file that were written since its last flush. */
const written = new Map();

const identityOf = ({ ino, birthtimeMs }) => `${ino}-${birthtimeMs}`;

/** The number is a link's target, which is replaced in one step. */
function freeBytes() {
  return real.lstatSync(FREE, { throwIfNoEntry: false }) ? Number(real.readlinkSync(FREE)) : Infinity;
}

function take(bytes) {
  const free = bytes === 0 ? Infinity : freeBytes();
  if (free === Infinity) return;
  if (bytes > free)
    throw Object.assign(new Error('ENOSPC: no space left on device, write'), {
      code: 'ENOSPC',
      syscall: 'write',
    });
  real.symlinkSync(String(free - bytes), `${FREE}.${process.pid}`);
  real.renameSync(`${FREE}.${process.pid}`, FREE);
}

function willWrite(descriptor, length, position) {
  const stat = real.fstatSync(descriptor);
  if (!stat.isFile()) return;
  const start = position ?? stat.size;
  take(Math.min(length, Math.max(0, start + length - stat.blocks * 512)));
  written.get(identityOf(stat))?.push([start, length]);
}

function keepFile(descriptor, stat) {
  const copy = join(FLUSHED, identityOf(stat));
  const ranges = written.get(identityOf(stat));
  written.set(identityOf(stat), []);
  // A file that is open only for writing can be read only by its name, which one that stays open may lose.
  const path = paths.get(descriptor);
  const from = real.existsSync(path) ? real.openSync(path, 'r') : descriptor;
  const to = real.openSync(copy, ranges ? 'r+' : 'w');
  for (const [start, length] of ranges ?? [[0, stat.size]]) {
    const bytes = Buffer.alloc(length);
    real.writeSync(to, bytes, 0, real.readSync(from, bytes, 0, length, start), start);
  }
  real.ftruncateSync(to, stat.size);
  for (const opened of [from, to]) if (opened !== descriptor) real.closeSync(opened);
}

function keepFolder(path, stat) {
  const entries = real.readdirSync(path).flatMap((name) => {
    const entry = real.statSync(join(path, name), { throwIfNoEntry: false });
    return entry ? [{ name, identity: identityOf(entry), isFolder: entry.isDirectory() }] : [];
  });
  const draft = join(FLUSHED, `draft-${process.pid}`);
  real.writeFileSync(draft, JSON.stringify(entries));
  real.renameSync(draft, join(FLUSHED, identityOf(stat)));
}

Object.assign(fs, {
  openSync(path, ...rest) {
    const descriptor = real.openSync(path, ...rest);
    paths.set(descriptor, String(path));
    return descriptor;
  },
  fsyncSync(descriptor) {
    if (!real.existsSync(FLUSHED)) return;
    const stat = real.fstatSync(descriptor);
    if (stat.isDirectory()) keepFolder(paths.get(descriptor), stat);
    else keepFile(descriptor, stat);
  },
  writeSync(descriptor, bytes, offset, length, position) {
    if (typeof length === 'number') willWrite(descriptor, length, position);
    return real.writeSync(descriptor, bytes, offset, length, position);
  },
  write(descriptor, bytes, offset, length, position, done) {
    try {
      willWrite(descriptor, length, position);
    } catch (error) {
      return process.nextTick(done, error);
    }
    real.write(descriptor, bytes, offset, length, position, done);
  },
  ftruncateSync(descriptor, size) {
    take(Math.min(0, size - real.fstatSync(descriptor).size));
    real.ftruncateSync(descriptor, size);
  },
  statfsSync(path) {
    return freeBytes() === Infinity ? real.statfsSync(path) : { bavail: freeBytes(), bsize: 1 };
  },
});
syncBuiltinESMExports();

// SQLite writes past Node, so it is held to the same room by its own limit, which fails as a full disk does.
const { transaction } = Sqlite.prototype;
Sqlite.prototype.transaction = function (work) {
  const [pages, bytes] = ['page_count', 'page_size'].map((name) => this.pragma(name, { simple: true }));
  this.pragma(`max_page_count = ${Math.min(2 ** 30, pages + Math.floor(freeBytes() / bytes))}`);
  return transaction.call(this, work);
};
