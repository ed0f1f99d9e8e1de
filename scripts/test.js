// `npm test` runs every part. `npm test -- unit` runs one, and further words go to its runner.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { build, install, run, tool } from './steps.js';

/**
 * These only read the code, and each uses one core.
 * @type {Record<string, string[]>}
 */
const checks = {
  format: ['prettier', '--check', '--log-level=warn', '.'],
  lint: ['eslint', '--max-warnings=0', '.'],
  types: ['tsc'],
  imports: ['depcruise', 'app', 'components', 'lib'],
};

/** @type {Record<string, (more: string[]) => void | Promise<void>>} */
const suites = {
  unit: (more) => run(tool('vitest'), ['run', '--project=unit', ...more]),
  integration: (more) => build().then(() => run(tool('vitest'), ['run', '--project=integration', ...more])),
  browser: (more) => build().then(() => run(tool('playwright'), ['test', ...more])),
};

/**
 * Runs one check in a process of its own, prints its output in one piece, and says whether it passed.
 * @param {string} name
 */
async function passes(name) {
  const child = spawn(process.execPath, [import.meta.filename, name], { stdio: ['ignore', 'pipe', 'pipe'] });
  let output = '';
  for (const stream of [child.stdout, child.stderr])
    stream.setEncoding('utf8').on('data', (text) => (output += text));
  const [code] = await once(child, 'close');
  process.stdout.write(output);
  return code === 0;
}

const [chosen, ...more] = process.argv.slice(2);
const parts = [...Object.keys(checks), ...Object.keys(suites)];
if (chosen !== undefined && !parts.includes(chosen)) {
  console.error(`There is no part "${chosen}". Choose from: ${parts.join(', ')}.`);
  process.exit(2);
}

await install();
if (chosen === undefined && (await Promise.all(Object.keys(checks).map(passes))).includes(false))
  process.exit(1);
for (const name of chosen === undefined ? Object.keys(suites) : [chosen]) {
  console.log(`\n== ${name}`);
  const [program, ...parameters] = checks[name] ?? [];
  if (program) run(tool(program), parameters);
  else await suites[name](more);
}
