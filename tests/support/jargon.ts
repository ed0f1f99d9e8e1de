import { causeNames } from '@/lib/core/causes/cause';
import { errorCatalog } from '@/lib/core/errors';
import { controlLabels } from '@/lib/core/plain/phrases';
import { differenceTypes } from '@/lib/core/run/difference';
import { noticeCodes } from '@/lib/core/run/notice';

const codes = [
  ...noticeCodes,
  ...Object.keys(errorCatalog),
  ...causeNames,
  ...differenceTypes,
  'SUPER_ADMIN',
];
// Those of one word, such as `sheet`, are English too.
const options = [
  ...Object.keys(controlLabels).filter((name) => /[A-Z]/.test(name)),
  'keyless',
  'options\\.[a-z]+',
];

/** What is for programs, and no screen shows. */
export const NAME = new RegExp(`(?<![\\w-])(?:${[...codes, ...options].join('|')})\\b`);
export const FLAG = /(?<![^\s(])--[a-z][a-z-]+/;
export const UUID = /[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}/;
