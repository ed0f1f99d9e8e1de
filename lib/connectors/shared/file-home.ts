import { stat } from 'node:fs/promises';

/** The same for every path to a file, through any link. */
export async function fileHome(path: string): Promise<string> {
  const { dev, ino } = await stat(path, { bigint: true });
  return `${dev}:${ino}`;
}
