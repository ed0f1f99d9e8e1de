// npm runs this for `npm pack` and for an install from git, but also for `npm ci`, which needs no build.
import { build } from './steps.js';

if (process.env.npm_command !== 'ci') await build();
