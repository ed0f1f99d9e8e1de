import { randomBytes } from 'node:crypto';
import { closeSync, fstatSync, ftruncateSync, constants, openSync, statfsSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { isOutOfSpace } from '../../core/disk-full';

export const RESERVE_BYTES = 8 << 20;
/** With less than this beside the reserve, the disk counts as full. */
const LEAST_FREE_BYTES = 1 << 20;
const STEP_BYTES = 256 << 10;

/** Whether the disk could take `bytes` more without being full. */
export function hasRoom(folder: string, bytes: number): boolean {
  const { bavail, bsize } = statfsSync(folder);
  return bavail * bsize >= bytes + LEAST_FREE_BYTES;
}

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
    if (!hasRoom(this.folder, RESERVE_BYTES - size)) return false;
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
