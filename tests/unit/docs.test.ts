import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { variables } from '@/lib/core/variables';
import { referencePages } from '../../scripts/reference/pages';

const read = (path: string) => readFileSync(path, 'utf8');
const filesIn = (folder: string, pattern: RegExp) =>
  readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .map((name) => join(folder, name))
    .filter((path) => pattern.test(path));

test('docs/reference is what `npm run reference` writes', () => {
  const written = readdirSync('docs/reference').map((name) => [name, read(`docs/reference/${name}`)]);
  expect(Object.fromEntries(written)).toEqual(referencePages());
});

test('every run option has its meaning in the reference', () => {
  const [, options] = referencePages()['options.md'].split(/^## /m);
  expect(options.split('\n').filter((line) => line.endsWith('|  |'))).toEqual([]);
});

test('the reference lists every variable that the program reads', () => {
  const internal = ['ROWPROOF_CHILD', 'ROWPROOF_SITE_ADDRESS'];
  const names = filesIn('lib', /^(?!.*generated).*\.ts$/).flatMap(
    (path) => read(path).match(/\b(?:ROWPROOF|SCHEDULER|SMTP)_[A-Z_]*[A-Z]\b/g) ?? [],
  );
  expect(new Set(names.filter((name) => !(name in variables)))).toEqual(new Set(internal));
});

test('every link in the docs leads to a file, and to a heading in it', () => {
  const anchors = (path: string) =>
    [...read(path).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    );
  const broken = ['README.md', 'CHANGELOG.md', ...filesIn('docs', /\.md$/)].flatMap((page) =>
    [...read(page).matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)].flatMap(([link, file, anchor]) => {
      const path = file ? join(dirname(page), file) : page;
      return existsSync(path) && (!anchor || anchors(path).includes(anchor)) ? [] : [`${page}: ${link}`];
    }),
  );
  expect(broken).toEqual([]);
});
