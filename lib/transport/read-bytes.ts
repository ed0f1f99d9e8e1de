import { RowproofError } from '../core/errors';

/** A client may leave before its body has ended, which is no fault of the site. */
async function* chunksOf({ body }: Request): AsyncGenerator<Uint8Array> {
  try {
    yield* (body ?? []) as AsyncIterable<Uint8Array>;
  } catch {
    throw new RowproofError('CANCELLED', 'The request ended before its body did.');
  }
}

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
  for await (const chunk of chunksOf(request)) {
    if ((size += chunk.length) > limit) throw tooLarge;
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}
