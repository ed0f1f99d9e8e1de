/** Long contents go to the store and back a chunk at a time, so that no transaction is long and none is held whole. */
import { randomUUID } from 'node:crypto';
import { uploadLimits } from '../../core/uploads/limits';
import { store, type UploadContent } from '../../store/client';

export const CHUNK_BYTES = 1 << 20;

/**
 * Stores the chunks, and then lets `keep` put them to use. Until it has, nothing reads them: a failure
 * removes them, and what a killed process leaves behind expires.
 */
export async function storeContent<T>(
  filename: string,
  chunks: AsyncIterable<Buffer>,
  keep: (content: UploadContent) => Promise<T>,
): Promise<T> {
  const { uploadContent, uploadChunk } = store();
  await uploadContent.deleteMany({ where: { expiresAt: { lt: new Date() } } });
  const id = randomUUID();
  const expiresAt = new Date(Date.now() + uploadLimits.waitingHours * 3_600_000);
  await uploadContent.create({ data: { id, filename, expiresAt } });
  try {
    const data = { bytes: 0, chunkCount: 0 };
    for await (const body of chunks) {
      await uploadChunk.createMany({
        data: { contentId: id, index: data.chunkCount++, body: body as Uint8Array<ArrayBuffer> },
      });
      data.bytes += body.length;
    }
    return await keep(await uploadContent.update({ where: { id }, data }));
  } catch (error) {
    await uploadContent.deleteMany({ where: { id, expiresAt: { not: null } } }).catch(() => undefined);
    throw error;
  }
}

/** Undefined once the content has been removed. */
export async function readChunk(contentId: string, index: number): Promise<Uint8Array | undefined> {
  return (await store().uploadChunk.findUnique({ where: { contentId_index: { contentId, index } } }))?.body;
}
