import { awaitBoth, type Both, bothSides } from '../../lib/core/side';
import { startProxy } from '../servers/proxy';
import { type Measured, timeRowproof } from './measure';
import type { Case } from './tables';

const SLOW_MEGABYTES_PER_SECOND = 4;

async function through(
  urls: Both<string>,
  item: Case,
  options: object,
  bytesPerSecond?: number,
): Promise<Measured & { bytes: number }> {
  const proxies = await awaitBoth((side) => startProxy(urls[side], bytesPerSecond));
  try {
    const measured = await timeRowproof(
      bothSides((side) => proxies[side].url),
      item,
      options,
    );
    return { ...measured, bytes: proxies.source.bytes + proxies.target.bytes };
  } finally {
    proxies.source.close();
    proxies.target.close();
  }
}

/** What hashing saves on the wire, and whether `AUTO` finds that out on a slow link. */
export async function benchLink(urls: Both<string>, item: Case): Promise<string[]> {
  const streamed = await through(urls, item, { strategy: 'STREAM' });
  const hashed = await through(urls, item, { strategy: 'DIGEST' });
  const slow = await through(urls, item, {}, SLOW_MEGABYTES_PER_SECOND * 1e6);
  const wireSeconds = streamed.bytes / 2 / (SLOW_MEGABYTES_PER_SECOND * 1e6);
  return [
    `DIGEST moves ${((hashed.bytes / streamed.bytes) * 100).toFixed(2)}% of the ${(streamed.bytes / 1e6).toFixed(0)} MB that STREAM does (limit 1%).`,
    `At ${SLOW_MEGABYTES_PER_SECOND} MB/s a side, AUTO picks ${slow.strategy} and takes ${slow.seconds.toFixed(1)} s; the rows alone would need ${wireSeconds.toFixed(0)} s on that link.`,
  ];
}
