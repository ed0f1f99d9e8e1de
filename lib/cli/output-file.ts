import { accessSync, constants, existsSync, mkdtempSync, realpathSync, rmdirSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { messageOf, RowproofError } from '../core/errors';

export function orUnwritable(path: string, what: string, write: () => void): void {
  try {
    write();
  } catch (error) {
    const why = messageOf(error).replace(/^E[A-Z]+: ([^,]*),.*/s, '$1');
    throw new RowproofError('INVALID_INPUT', `Cannot write the ${what} to "${path}": ${why}.`);
  }
}

const canonical = (path: string): string => (existsSync(path) ? realpathSync(path) : resolve(path));

/** Leaves nothing behind. `taken` are the other files that the command reads or writes. */
export function refuseUnwritable(
  path: string,
  what: string,
  { taken, makesFolders = false }: { taken: (string | undefined)[]; makesFolders?: boolean },
): void {
  orUnwritable(path, what, () => {
    if (/(?:^|[/\\])$/.test(path) || (existsSync(path) && statSync(path).isDirectory()))
      throw new Error('give the name of a file, not of a folder');
    if (taken.some((other) => other !== undefined && canonical(other) === canonical(path)))
      throw new Error('the command uses that file for something else');
    if (existsSync(path)) return accessSync(path, constants.W_OK);
    let folder = dirname(resolve(path));
    while (makesFolders && !existsSync(folder)) folder = dirname(folder);
    // Permissions alone do not tell whether a folder takes new files.
    rmdirSync(mkdtempSync(join(folder, '.rowproof-')));
  });
}
