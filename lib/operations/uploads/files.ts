/** A file waits in the store between its preview and its import, so that any site can serve either. */
import { createWriteStream } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { z } from 'zod';
import { RowproofError } from '../../core/errors';
import { UPLOAD_TOO_LARGE, uploadLimits } from '../../core/uploads/limits';
import { uploadFileSchema } from '../../core/uploads/views';
import { countOf } from '../../core/wording';
import { store, type UploadContent } from '../../store/client';
import { byId } from '../inputs';
import { type Caller, defineDeletion, defineOperation } from '../operation';
import { type Received, receivedSchema } from '../received';
import { CHUNK_BYTES, readChunk, storeContent } from './content';

function gone(): RowproofError {
  return new RowproofError(
    'NOT_FOUND',
    `No such file of yours is waiting. A file is kept until it is imported, and for ${uploadLimits.waitingHours} hours at most. Send it again.`,
  );
}

/** No policy covers a file yet, so nobody but its sender may read it. */
export async function findFile(id: string, { id: ownerId }: Caller): Promise<UploadContent> {
  const file = await store().uploadContent.findUnique({
    where: { id, ownerId, expiresAt: { gt: new Date() } },
  });
  if (!file) throw gone();
  return file;
}

/** The readers need a file on disk, which lasts only as long as `work`. */
export async function withFileOnDisk<T>(file: UploadContent, work: (path: string) => Promise<T>): Promise<T> {
  async function* chunks(): AsyncGenerator<Uint8Array> {
    for (let index = 0; index < file.chunkCount; index++) {
      const chunk = await readChunk(file.id, index);
      if (!chunk) throw gone();
      yield chunk;
    }
  }
  const folder = await mkdtemp(join(/* turbopackIgnore: true */ tmpdir(), 'rowproof-upload-'));
  try {
    const path = join(/* turbopackIgnore: true */ folder, 'file');
    await pipeline(chunks, createWriteStream(path));
    return await work(path);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

async function* receivedChunks({ chunks, declaredBytes }: Received): AsyncGenerator<Buffer> {
  let [pieces, held, size] = [[] as Uint8Array[], 0, 0];
  let broken = false;
  try {
    for await (const piece of chunks) {
      if ((size += piece.length) > uploadLimits.fileBytes) break;
      pieces.push(piece);
      if ((held += piece.length) < CHUNK_BYTES) continue;
      yield Buffer.concat(pieces);
      [pieces, held] = [[], 0];
    }
  } catch {
    broken = true;
  }
  if (size > uploadLimits.fileBytes) throw new RowproofError('TOO_LARGE', UPLOAD_TOO_LARGE);
  // The first part of a CSV file would pass for a whole one.
  if (broken || size !== (declaredBytes ?? size))
    throw new RowproofError('INVALID_INPUT', 'The file did not arrive whole. Send it again.');
  if (size === 0) throw new RowproofError('INVALID_INPUT', 'The file is empty.');
  if (held > 0) yield Buffer.concat(pieces);
}

export const sendUploadFile = defineOperation({
  name: 'sendUploadFile',
  summary: `Send a file of up to ${uploadLimits.fileBytes >> 20} MB as the request's body, to preview and import it. A larger one is a 413`,
  permission: 'configure',
  input: z.strictObject({
    filename: z
      .string()
      .min(1)
      .max(255)
      .regex(/^\P{Cc}*$/u, 'must not contain control characters'),
    body: receivedSchema,
  }),
  output: uploadFileSchema,
  async run({ filename, body }, { caller, write }) {
    if ((body.declaredBytes ?? 0) > uploadLimits.fileBytes)
      throw new RowproofError('TOO_LARGE', UPLOAD_TOO_LARGE);
    return storeContent(filename, receivedChunks(body), ({ id, bytes, expiresAt }) =>
      write(id, `Sent the file "${filename}" of ${countOf(bytes, 'byte')}`, async ({ uploadContent }) => {
        const oldest = await uploadContent.findMany({
          where: { ownerId: caller.id },
          orderBy: { expiresAt: 'desc' },
          skip: uploadLimits.waitingFiles - 1,
        });
        await uploadContent.deleteMany({ where: { id: { in: oldest.map((file) => file.id) } } });
        await uploadContent.update({ where: { id }, data: { ownerId: caller.id } });
        return { id, filename, bytes, expiresAt: expiresAt?.toISOString() ?? '' };
      }),
    );
  },
});

export const discardUploadFile = defineDeletion({
  name: 'discardUploadFile',
  summary: 'Throw away a file that was sent and not imported',
  permission: 'configure',
  input: byId,
  async run({ id }, { caller, write }) {
    const { filename } = await findFile(id, caller);
    await write(id, `Discarded the file "${filename}"`, ({ uploadContent }) =>
      uploadContent.deleteMany({ where: { id } }),
    );
  },
});
