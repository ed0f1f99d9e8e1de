import { createReadStream, createWriteStream } from 'node:fs';
import { realpath, rename, rm, stat } from 'node:fs/promises';
import { dirname } from 'node:path';
import { Writable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { createGunzip, createGzip } from 'node:zlib';
import { diskFull, isOutOfSpace } from '../../core/disk-full';
import { messageOf, RowproofError } from '../../core/errors';
import { flush } from '../flush';
import { FORMAT, type Header, headerSchema } from './format';

/** Undefined when there is nothing at the path. */
async function isRegular(path: string): Promise<boolean | undefined> {
  return (await stat(path).catch(() => undefined))?.isFile();
}

/** The file gets its name only once it is whole, so a backup that fails leaves an earlier one as it was. */
export async function writeBackup(path: string, lines: AsyncIterable<string>): Promise<void> {
  // Renaming would replace a link, a pipe or a device itself.
  const place = await realpath(path).catch(() => path);
  const draft = `${place}.${process.pid}.part`;
  try {
    if ((await isRegular(path)) === false) throw new Error('it is not a regular file');
    await pipeline(lines, createGzip({ level: 3 }), createWriteStream(draft, { mode: 0o600 }));
    flush(draft);
    await rename(draft, place);
    flush(dirname(place));
  } catch (error) {
    await rm(draft, { force: true }).catch(() => undefined);
    if (isOutOfSpace(error)) throw diskFull(`the backup ${path}, so none was written`);
    throw new RowproofError(
      'UNAVAILABLE',
      `No backup was written to ${path}: ${messageOf(error).replace(draft, path)}.`,
    );
  }
}

function notBackup(path: string): RowproofError {
  return new RowproofError('INVALID_INPUT', `${path} is not a Rowproof backup.`);
}

/** The checksum of gzip shows a file that was cut short or altered. */
async function* textOf(path: string): AsyncGenerator<string> {
  const text = createGunzip().setEncoding('utf8');
  pipeline(createReadStream(path), text).catch(() => undefined);
  try {
    yield* text as AsyncIterable<string>;
  } catch (error) {
    const { code = '', message } = error as NodeJS.ErrnoException;
    if (message === 'incorrect header check') throw notBackup(path);
    const fault = code.startsWith('Z_') ? `${path} is damaged or cut short` : `Cannot read ${path}`;
    throw new RowproofError('INVALID_INPUT', `${fault}, so nothing was restored: ${message}.`);
  }
}

/** Only a line feed ends a line. */
async function* linesOf(path: string): AsyncGenerator<string> {
  let rest = '';
  for await (const chunk of textOf(path)) {
    const lines = chunk.split('\n');
    lines[0] = rest + lines[0];
    rest = lines.pop() ?? '';
    yield* lines;
  }
}

/** `lines` are those after the header. */
export async function readBackup(path: string): Promise<{ header: Header; lines: AsyncIterable<string> }> {
  // The checksum comes last, so damage would first show as a row that the store refuses. A pipe can be read only once.
  if (await isRegular(path))
    await pipeline(textOf(path), new Writable({ objectMode: true, write: (_chunk, _, next) => next() }));
  const lines = linesOf(path);
  const first = await lines.next();
  let parsed: unknown;
  try {
    parsed = JSON.parse(first.done ? '' : first.value);
  } catch {
    throw notBackup(path);
  }
  if (Number((parsed as Partial<Header> | null)?.rowproofBackup) > FORMAT)
    throw new RowproofError('INVALID_INPUT', `${path} was written by a newer Rowproof.`);
  const { data: header } = headerSchema.safeParse(parsed);
  if (!header) throw notBackup(path);
  return { header, lines };
}
