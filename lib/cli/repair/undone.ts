/** A row that a later repair has written again looks just as this one left it, so an undo notes beside the journal that it is done. */
import { readFileSync, renameSync, writeFileSync } from 'node:fs';
import { z } from 'zod';
import { messageOf } from '../../core/errors';

const undoneSchema = z.object({ journal: z.string(), left: z.array(z.string()) });

/** The writes that the last undo of this very journal skipped. Undefined when none has run to its end. */
export function leftToUndo(path: string, checksum: string): Set<string> | undefined {
  try {
    const { journal, left } = undoneSchema.parse(JSON.parse(readFileSync(`${path}.undone`, 'utf8')));
    return journal === checksum ? new Set(left) : undefined;
  } catch {
    return undefined;
  }
}

export function noteUndone(path: string, checksum: string, left: string[]): void {
  const draft = `${path}.undone.${process.pid}`;
  try {
    writeFileSync(draft, JSON.stringify({ journal: checksum, left }), {
      mode: 0o600,
      flag: 'wx',
      flush: true,
    });
    renameSync(draft, `${path}.undone`);
  } catch (error) {
    console.error(
      `rowproof: cannot note that the journal is undone (${messageOf(error)}). Do not undo it again after another repair.`,
    );
  }
}
