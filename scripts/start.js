import { build } from './steps.js';

await build();
// In this very process, so that signals sent to `npm start` reach the server.
process.argv.splice(2, 0, 'serve');
await import('../dist/cli.js');
