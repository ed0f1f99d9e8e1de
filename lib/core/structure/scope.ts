import { z } from 'zod';
import { nameSchema } from '../entity/definition';
import type { TableName } from '../table';

const names = z.array(nameSchema).max(1000).default([]);

export const scopeSchema = z.strictObject({
  schemas: names.describe("The source's schemas. With none, all that the connection lists."),
  include: names.describe(
    'Only the tables, views and routines that match one of these patterns, in which `*` is any text and `?` any character.',
  ),
  exclude: names.describe('Leaves out those that match one of these patterns.'),
});
export type Scope = z.infer<typeof scopeSchema>;

export const EVERYTHING: Scope = { schemas: [], include: [], exclude: [] };

/** A pattern covers a bare name in any case, and `schema.name` only if it has a dot: `p*` must not take in all of `public`. */
export function matcherOf(pattern: string): (object: TableName) => boolean {
  const pieces = pattern
    .split('*')
    .map((piece) => piece.replace(/[\\^$.+()[\]{}|]/g, '\\$&').replaceAll('?', '.'));
  // A piece between two stars is taken where it first fits, and never tried again: many stars cost no more than one.
  const source = pieces.map((piece, place) =>
    place === 0 ? piece : place < pieces.length - 1 ? `(?=(.*?${piece}))(?:\\${place})` : `.*${piece}`,
  );
  const whole = new RegExp(`^${source.join('')}$`, 'isu');
  return ({ schema, name }) => whole.test(name) || (pattern.includes('.') && whole.test(`${schema}.${name}`));
}

export function passesPatterns({ include, exclude }: Scope): (object: TableName) => boolean {
  const [wanted, unwanted] = [include.map(matcherOf), exclude.map(matcherOf)];
  return (object) =>
    (wanted.length === 0 || wanted.some((matches) => matches(object))) &&
    !unwanted.some((matches) => matches(object));
}
