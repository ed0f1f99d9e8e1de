import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { fieldFunctionLabels } from '@/lib/core/entity/field-functions';
import { filterOperations } from '@/lib/core/entity/filter';
import { errorCatalog } from '@/lib/core/errors';
import { fileFlags } from '@/lib/core/files/flags';
import { fileColumnTypes } from '@/lib/core/files/options';
import { differenceTypes } from '@/lib/core/run/difference';
import { noticeCodes } from '@/lib/core/run/notice';
import { defaultOptions } from '@/lib/core/run/options';

test.each([
  [
    'comparing',
    [...Object.keys(defaultOptions), ...noticeCodes, ...Object.keys(errorCatalog), ...differenceTypes],
  ],
  ['entities', [...filterOperations, ...Object.keys(fieldFunctionLabels)]],
  [
    'files',
    [...Object.keys(fileFlags), ...Object.values(fileFlags).map((flag) => `--${flag}`), ...fileColumnTypes],
  ],
])('docs/%s.md lists every name that it should', (page, names) => {
  const text = readFileSync(`docs/${page}.md`, 'utf8');
  expect(names.filter((name) => !text.includes(`\`${name}\``))).toEqual([]);
});
