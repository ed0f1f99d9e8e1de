import { RowproofError } from '../core/errors';

/** A request's whole body. One over the limit is refused by its declared length, or as soon as it gets there. */
export async function readBytes(
  request: Request,
  limit: number,
  refusal: string,
): Promise<Buffer<ArrayBuffer>> {
  const tooLarge = new RowproofError('TOO_LARGE', refusal);
  if (Number(request.headers.get('content-length')) > limit) throw tooLarge;
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of (request.body ?? []) as AsyncIterable<Uint8Array>) {
    if ((size += chunk.length) > limit) throw tooLarge;
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}
