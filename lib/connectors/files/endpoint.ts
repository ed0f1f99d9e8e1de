import { basename } from 'node:path';
import { blankEndpoint, type Endpoint } from '../../core/endpoint';
import { type FileOptions, fileOptionsSchema } from '../../core/files/options';
import { parseInput } from '../../core/parse-input';
import type { DataFile } from './raw-table';

export const FILE_ENGINE = 'file';

/** `table` names the one table that the file holds, which is otherwise named as the file is. */
export function fileEndpoint(path: string, options: FileOptions = {}, table?: string): Endpoint {
  return {
    ...blankEndpoint(FILE_ENGINE),
    database: path,
    parameters: { options: JSON.stringify(options), ...(table !== undefined && { table }) },
  };
}

export function fileOf({ database: path, parameters = {} }: Endpoint): DataFile {
  const options = parseInput(fileOptionsSchema, JSON.parse(parameters.options ?? '{}'));
  return { path, name: basename(path), options, table: parameters.table };
}
