#!/usr/bin/env node
import { fail, program } from './program';

// A reader such as `head` may leave early; the exit code still tells the verdict.
process.stdout.on('error', () => undefined);

await program.parseAsync().catch(fail);
