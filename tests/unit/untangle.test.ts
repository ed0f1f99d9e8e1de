import { describe, expect, test } from 'vitest';
import { orderedComponents } from '@/lib/core/reconcile/components';
import { untangle } from '@/lib/core/reconcile/untangle';
import { NULL, text } from '@/lib/core/values/value';

describe('components', () => {
  test.each([
    [{ a: 'b', b: 'c', c: '' }, 'c b a'],
    [{ a: 'b', b: 'a', c: 'a' }, 'ab c'],
    [{ a: 'bd', b: 'c', c: 'b', d: 'ce', e: 'd' }, 'bc de a'],
    [{ a: 'a', b: '' }, 'a b'],
  ])('of %j come after those they point to: %s', (graph, expected) => {
    const components = orderedComponents(Object.keys(graph), (node) => [...graph[node]]);
    expect(components.map((members) => members.sort().join('')).join(' ')).toBe(expected);
  });

  test('of a very long chain are found without overflowing the stack', () => {
    const nodes = Array.from({ length: 100_000 }, (_, node) => node);
    expect(orderedComponents(nodes, (node) => nodes.slice(node + 1, node + 2)).flat()).toEqual(
      nodes.toReversed(),
    );
  });
});

describe('untangle', () => {
  const name = { schema: 's', name: 't' };
  const SELF = { from: name, columns: ['v'], referencedColumns: ['id'] };
  const FROM_OUTSIDE = { from: { schema: 's', name: 'other' }, columns: ['v'], referencedColumns: ['v'] };

  /** A row is its id, its value before and its value after; `-` means no such row. Units are divided by `|`. */
  function steps(rows, { nullable = true, references = [], parents }) {
    const [id, v] = ['id', 'v'].map((column) => ({ name: column, nullable: column === 'v' && nullable }));
    const indexes = references.includes(SELF) ? [] : [{ unique: true, columns: ['v'] }];
    const read = {
      table: { ...name, columns: [id, v], indexes },
      fields: [{ column: id }, { column: v }],
      key: [0],
    };
    const fixes = rows.split(' ').map(([key, before, after]) => ({
      key,
      kind: before === '-' ? 'insert' : after === '-' ? 'delete' : 'update',
      before: before === '-' ? undefined : [text(key), text(before)],
      values: after === '-' ? [] : [...(before === '-' ? [[id, text(key)]] : []), [v, text(after)]],
    }));
    const show = ({ fix, kind, values }) => {
      const value = values.at(-1)?.[1];
      return `${kind} ${fix.key}${value ? `=${value === NULL ? 'NULL' : value.value}` : ''}`;
    };
    return untangle(read, fixes, references, { value: () => text('spare'), parents })
      .map((unit) => unit.map(show).join(', '))
      .join(' | ');
  }
  const lastResort = { nullable: false, references: [SELF], parents: new Map([[SELF, [text('9')]]]) };

  test.each([
    ['frees a unique value before it is taken', '1-a 2ab 3b-', {}, 'delete 3 | update 2=b | insert 1=a'],
    ['waits for a value that differs only in case', '1-A 2a-', {}, 'delete 2 | insert 1=A'],
    ['parks a swap on NULL', '1ab 2ba', {}, 'update 1=NULL, update 2=NULL, update 1=b, update 2=a'],
    [
      'parks a swap that cannot be NULL on spare values',
      '1ab 2ba',
      { nullable: false },
      'update 1=spare, update 2=spare, update 1=b, update 2=a',
    ],
    [
      'never parks a referenced value on NULL',
      '1ab 2ba',
      { references: [FROM_OUTSIDE] },
      'update 1=spare, update 2=spare, update 1=b, update 2=a',
    ],
    ['inserts parents first', '1-2 2-2', { references: [SELF] }, 'insert 2=2 | insert 1=2'],
    ['deletes children first', '19- 21-', { references: [SELF] }, 'delete 2 | delete 1'],
    [
      'closes an inserted cycle afterwards',
      '1-2 2-1',
      { references: [SELF] },
      'insert 1=NULL, insert 2=NULL, update 1=2, update 2=1',
    ],
    [
      'opens a deleted cycle first',
      '12- 21-',
      { references: [SELF] },
      'update 1=NULL, update 2=NULL, delete 1, delete 2',
    ],
    [
      'keeps a cycle that cannot be NULL together',
      '1-2 2-1',
      { nullable: false, references: [SELF] },
      'insert 1=2, insert 2=1',
    ],
    [
      'as a last resort points inserted rows at themselves',
      '1-2 2-1',
      lastResort,
      'insert 1=1, insert 2=2, update 1=2, update 2=1',
    ],
    ['as a last resort points deleted rows at one that stays', '11-', lastResort, 'update 1=9, delete 1'],
  ])('%s', (_, rows, table, expected) => {
    expect(steps(rows, table)).toBe(expected);
  });
});
