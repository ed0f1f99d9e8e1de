import { styleText } from 'node:util';
import type { Tone } from '../core/run/verdict';
import { showInvisible } from '../core/values/changed-span';

type Style = Parameters<typeof styleText>[0];

const coloured = process.stdout.isTTY && process.stdout.hasColors();
export const paint = (style: Style, text: string): string => (coloured ? styleText(style, text) : text);
/** Names and values come from the databases, and must not reach the terminal as control codes. */
export const plain = (text: string): string => showInvisible(text, false);

export const MARKS: Record<Tone, [string, Style]> = {
  match: ['✓', 'green'],
  partial: ['~', 'cyan'],
  differ: ['✗', 'red'],
  failed: ['!', 'yellow'],
  stopped: ['!', 'yellow'],
  active: ['…', 'dim'],
};
