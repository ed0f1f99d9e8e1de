import { randomBytes } from 'node:crypto';
import { closeSync, fstatSync, ftruncateSync, constants, openSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { freeBytes, isOutOfSpace, LEAST_FREE_BYTES, RESERVE_BYTES } from '../disk-full';

const STEP_BYTES = 256 << 10;

/** A file that only takes up room. A full disk gets that room back a step at a time. */
export class Reserve {
  private readonly descriptor: number;

  constructor(private readonly folder: string) {
    this.descriptor = openSync(join(folder, 'store.reserve'), constants.O_RDWR | constants.O_CREAT, 0o600);
  }

  /** Gives up a step, unless that would leave less than `keep`. */
  spend(keep: number): boolean {
    const { size } = fstatSync(this.descriptor);
    if (size <= keep) return false;
    ftruncateSync(this.descriptor, Math.max(0, size - STEP_BYTES));
    return true;
  }

  /** Takes back what was spent. False while the disk is too full for that. */
  refill(): boolean {
    let { size } = fstatSync(this.descriptor);
    if (freeBytes(this.folder) < RESERVE_BYTES - size + LEAST_FREE_BYTES) return false;
    try {
      // Zeros would take no room on a file system that compresses.
      while (size < RESERVE_BYTES)
        size += writeSync(this.descriptor, randomBytes(STEP_BYTES), 0, STEP_BYTES, size);
      return true;
    } catch (error) {
      if (isOutOfSpace(error)) return false;
      throw error;
    }
  }

  close(): void {
    closeSync(this.descriptor);
  }
}
