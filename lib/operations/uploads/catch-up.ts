/** The store is the one source of truth. Before a process reads an upload, it brings its local copy up to that. */
import { join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { LocalCopy, unusableCopy } from '../../connectors/uploads/local-copy';
import type { ShownUpload } from '../../connectors/uploads/tables';
import { RowproofError } from '../../core/errors';
import { type Connection, store, type Upload } from '../../store/client';
import { perProcess } from '../../store/per-process';
import { dataDirectory } from '../../store/settings';
import { readChunk } from './content';
import { layoutOf, optionsOf, patchOf } from './stored';

const EDITS_AT_ONCE = 500;
/** A pass fails only because another process got further, so this many mean that the store is damaged. */
const MOST_PASSES = 20;

export function toShown(upload: Upload): ShownUpload {
  const { name, contentId } = upload;
  return { name, contentId, layout: layoutOf(upload), options: optionsOf(upload) };
}

/** False when the upload has been replaced or deleted meanwhile. */
async function fill(copy: LocalCopy, upload: Upload): Promise<boolean> {
  const { contentId } = upload;
  const shown = toShown(upload);
  const imported = upload.revision - upload.editCount;
  for (; ; await setImmediate()) {
    const held = copy.held(contentId);
    if (!held) {
      copy.begin(shown, imported, held);
    } else if (held.chunks < upload.chunkCount) {
      const chunk = await readChunk(contentId, held.chunks);
      if (!chunk) return false;
      copy.addChunk(shown, upload.firstRowId, chunk, held);
    } else {
      if (held.stamp === upload.stamp) return true;
      const edits = await store().uploadEdit.findMany({
        where: { contentId, revision: { gte: held.revision } },
        orderBy: { revision: 'asc' },
        take: EDITS_AT_ONCE,
      });
      if (held.revision > imported && edits[0]?.stamp !== held.stamp) {
        if ((await store().upload.count({ where: { contentId } })) === 0) return false;
        // The copy holds an edit that the store does not, so the store has been restored from a backup.
        copy.begin(shown, imported, held);
      } else if (held.revision >= upload.revision) {
        return true;
      } else {
        const later = edits.filter(({ revision }) => revision > held.revision);
        if (later.length === 0) return false;
        const patched = later.map((edit) => ({
          ...edit,
          patch: patchOf(edit),
        }));
        copy.addEdits(shown, patched, held);
      }
    }
  }
}

/** The copy is read before the store, so that a slow process never puts an older state in place of a newer. */
async function pass(copy: LocalCopy): Promise<boolean> {
  const seen = copy.shown();
  const uploads = await store().upload.findMany({ orderBy: { id: 'asc' } });
  for (const upload of uploads) if (!(await fill(copy, upload))) return false;
  const whole = new Map(uploads.map((upload) => [upload.contentId, upload]));
  return copy.show(
    uploads.map(toShown),
    ({ contentId, chunks, revision }) =>
      chunks === whole.get(contentId)?.chunkCount && revision >= (whole.get(contentId)?.revision ?? 0),
    seen,
  );
}

/** Named by when the store was made, so that two stores never share a copy. */
export function copyPath({ createdAt }: Connection): string {
  return join(/* turbopackIgnore: true */ dataDirectory(), 'uploads', `${createdAt.getTime()}.sqlite`);
}

const turn = perProcess<Promise<unknown>>('uploads');

/** Runs `read` on a copy that holds all that the store held when this was called. */
export function caughtUp<T>(connection: Connection, read: (copy: LocalCopy) => T): Promise<T> {
  const path = copyPath(connection);
  async function work(): Promise<T> {
    const copy = await LocalCopy.open(path);
    try {
      for (let count = 0; count < MOST_PASSES; count++) if (await pass(copy)) return read(copy);
      throw new RowproofError('UNAVAILABLE', 'The uploads keep changing while they are read. Try again.');
    } catch (error) {
      throw error instanceof Error && error.name === 'SqliteError' ? unusableCopy(path, error) : error;
    } finally {
      copy.close();
    }
  }
  // Requests take turns, or each would fetch the same chunks.
  const done = Promise.allSettled([turn.value]).then(work);
  turn.value = done;
  return done;
}
