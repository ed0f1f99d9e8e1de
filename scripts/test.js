// `npm test` runs every part. `npm test -- unit` runs one, and further words go to its runner.
import { build, install, run, tool } from './steps.js';

/** @type {Record<string, (more: string[]) => void | Promise<void>>} */
const parts = {
  format: () => run(tool('prettier'), ['--check', '--log-level=warn', '.']),
  lint: () => run(tool('eslint'), ['--max-warnings=0', '.']),
  types: () => run(tool('tsc'), []),
  imports: () => run(tool('depcruise'), ['app', 'components', 'lib']),
  unit: (more) => run(tool('vitest'), ['run', '--project=unit', ...more]),
  integration: (more) => build().then(() => run(tool('vitest'), ['run', '--project=integration', ...more])),
  browser: (more) => build().then(() => run(tool('playwright'), ['test', ...more])),
};

const [chosen, ...more] = process.argv.slice(2);
if (chosen !== undefined && !Object.hasOwn(parts, chosen)) {
  console.error(`There is no part "${chosen}". Choose from: ${Object.keys(parts).join(', ')}.`);
  process.exit(2);
}

await install();
for (const [name, part] of Object.entries(parts)) {
  if (chosen !== undefined && name !== chosen) continue;
  console.log(`\n== ${name}`);
  await part(more);
}
