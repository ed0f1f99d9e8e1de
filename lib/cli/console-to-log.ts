import { stripVTControlCharacters } from 'node:util';
import { openingWords } from '../store/describe-error';
import { log } from '../store/log';
import { NO_VERDICT } from './exit-codes';

/**
 * Next, Node and other libraries print errors whole, with whatever hangs on them. This sends them through the
 * log instead. The command's own last words to its user stay plain.
 */
export function sendConsoleToLog(): void {
  for (const level of ['error', 'warn'] as const) {
    const print = console[level].bind(console);
    console[level] = (...parts: unknown[]) => {
      const text = stripVTControlCharacters(parts.filter((part) => typeof part === 'string').join(' '));
      if (text.startsWith('rowproof: ')) return print(text);
      const words = openingWords(text.replace(/^\(node:\d+\) (?:\[\w+\] )?(?:\w+: )?|^\W+/, ''));
      log[level](
        { err: parts.find((part) => part instanceof Error) },
        words || 'An unexpected error was met',
      );
    };
  }
  // Next reports how long its configuration took to load, even when told to be quiet.
  const say = console.log.bind(console);
  console.log = (...parts: unknown[]) => {
    if (!String(parts[0]).includes('Running next.config.js')) say(...parts);
  };
}

/** For a process in which nothing else hears of an uncaught error. */
export function logCrash(): void {
  process.on('uncaughtException', (error) => {
    log.fatal({ err: error }, 'The process met an unexpected error, and is stopping');
    process.exit(NO_VERDICT);
  });
}
