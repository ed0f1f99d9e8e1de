import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { readWorkerConfig } from '@/lib/cli/worker-config';

const folder = mkdtempSync(join(tmpdir(), 'rowproof-config-'));
afterAll(() => rmSync(folder, { recursive: true }));

function read(content: string | Buffer) {
  writeFileSync(join(folder, 'worker.toml'), content);
  return readWorkerConfig(join(folder, 'worker.toml'));
}

const FILE = '# One worker\nstore = "postgresql://u:p@host/db"\nconcurrency = 8\naffinity = "Zürich"\n';

test.each([
  ['as it is', FILE],
  ['with a BOM and CRLF', `\uFEFF${FILE.replaceAll('\n', '\r\n')}`],
  ['with CR alone', FILE.replaceAll('\n', '\r')],
  ['as UTF-16', Buffer.from(`\uFEFF${FILE}`, 'utf16le')],
  [
    'in sections',
    '[store]\nurl = "postgresql://u:p@host/db"\n[application]\nmax_parallel_tasks = 8\naffinity = "Zürich"',
  ],
])('a file is read %s', (_, content) => {
  expect(read(content)).toEqual({ store: 'postgresql://u:p@host/db', concurrency: 8, affinity: 'Zürich' });
});

test('an empty file gives the defaults', () => {
  expect(read('')).toEqual({ store: null, concurrency: 4, affinity: null });
});

test.each([
  ['affinity = "a"\nconcurency = 2', /line 2: "concurency" is not a setting. The nearest is "concurrency"/],
  ['# concurrency\n\nconcurrency = 0', /line 3: concurrency must be a whole number from 1 to 64/],
  ['store = "mysql://u:secret@host/db"', /line 1: store must be a postgresql:\/\/ URL in quotes.$/],
  ['\nstore = postgresql://u:secret@host/db', /line 2, column 9: (?!.*secret)/s],
  ['affinity = "a"\n[worker]\naffinity = "b"', /line 3: worker.affinity sets the affinity a second time/],
  [Buffer.from('\naffinity = "Zürich"', 'latin1'), /line 2.*UTF-8/i],
  ['affinity =\u00a0"a"', /line 1, .*no-break space/],
  ['#'.repeat(100_001), /larger than 100 kB/],
])('a fault is named with its line (%#)', (content, message) => {
  expect(() => read(content)).toThrow(message);
});
