/** Primary keys, unique constraints and indexes, matched by what they do. */
import { type Both, bothSides, type Side } from '../side';
import { call, columnsIn, conjunctsOf, type Expression, meaningOf, surelyDiffer } from './expression';
import type { FindingKind } from './finding';
import type { DeclaredIndex, IndexPart } from './inventory';
import { type Pairing, soundest } from './migration';

/** An index in terms of the target's columns. */
interface Meant {
  index: DeclaredIndex;
  parts: string[];
  conditions: string[];
  /** All that its parts and its condition name, in order of name. */
  columns: string[];
  /** Its parts and its condition together, unless it is only a list of columns. */
  formula?: Expression;
  hasNulls: boolean;
}

const within = (some: readonly string[], all: readonly string[]): boolean =>
  some.every((one) => all.includes(one));
const sameSet = (a: readonly string[], b: readonly string[]): boolean => within(a, b) && within(b, a);

function meant(pairing: Pairing, side: Side, index: DeclaredIndex): Meant {
  const parts = index.parts.map(({ column: name = '', expression }): Expression => {
    const column = expression === undefined ? pairing.column(side, name) : undefined;
    return column ? { kind: 'column', column } : pairing.read(side, expression ?? '');
  });
  // Rows with NULL in a part never collide, and are never searched for.
  const idle = index.countsNull
    ? []
    : parts.map((part) => meaningOf(call('not', call('is', part, call('null')))));
  const conditions = (index.where ? conjunctsOf(pairing.read(side, index.where)) : []).filter(
    (one) => !idle.includes(meaningOf(one)),
  );
  const formula = call('and', ...parts, ...conditions);
  const modifierOf = (place: number): string =>
    (pairing.migration.sameEngine && index.parts[place]?.modifier) || '';
  return {
    index,
    parts: parts.map((part, place) => meaningOf(part) + modifierOf(place)),
    conditions: conditions.map(meaningOf),
    columns: [...new Set(columnsIn(formula).map(({ name }) => name))].sort(),
    formula: conditions.length > 0 || parts.some(({ kind }) => kind !== 'column') ? formula : undefined,
    hasNulls: parts.some((part) => part.kind !== 'column' || part.column.nullable),
  };
}

/** Whether `have` refuses every row that `want` refuses. With `byPrefix`, a prefix is not taken for its column. */
function keepsUnique(have: Meant, want: Meant, byPrefix: boolean): boolean {
  const prefixOf = ({ index, parts }: Meant, part: string): number =>
    index.parts[parts.indexOf(part)]?.prefix ?? Infinity;
  return (
    have.index.unique &&
    within(have.parts, want.parts) &&
    (!want.index.countsNull || have.index.countsNull === true || !want.hasNulls) &&
    (!byPrefix || have.parts.every((part) => prefixOf(have, part) <= prefixOf(want, part)))
  );
}

function findsRows(have: Meant, want: Meant, sameEngine: boolean): boolean {
  const { method } = want.index;
  if (have.index.method !== method && !(method === 'hash' && have.index.method === 'btree')) return false;
  if (method === 'fulltext' && !(sameEngine && want.formula)) return sameSet(have.columns, want.columns);
  return want.parts.every((part, place) => have.parts[place] === part);
}

function serves(have: Meant, want: Meant, sameEngine: boolean, byPrefix = sameEngine): boolean {
  if (sameEngine && want.index.settings && want.index.settings !== have.index.settings) return false;
  if (!within(have.conditions, want.conditions)) return false;
  return want.index.unique ? keepsUnique(have, want, byPrefix) : findsRows(have, want, sameEngine);
}

/** Whether two engines may be saying the same thing in ways that cannot be compared. */
function mayServe(have: Meant, want: Meant): boolean {
  if (have.index.method !== want.index.method || have.index.unique !== want.index.unique) return false;
  if (want.index.method === 'fulltext') return true;
  return Boolean(
    have.formula &&
    want.formula &&
    sameSet(have.columns, want.columns) &&
    !surelyDiffer(have.formula, want.formula),
  );
}

/** An index can be read backwards, so only a change of direction between its parts matters. */
function sortsAlike(have: DeclaredIndex, want: DeclaredIndex): boolean {
  return (
    new Set(want.parts.map((part, place) => !part.descending === !have.parts[place]?.descending)).size <= 1
  );
}

function kindOf({ primary, unique }: DeclaredIndex): FindingKind {
  return primary ? 'PRIMARY_KEY' : unique ? 'UNIQUE' : 'INDEX';
}

function describe({ primary, unique, method, parts, where, countsNull }: DeclaredIndex): string {
  const noun = primary
    ? 'primary key'
    : unique
      ? 'unique key'
      : method === 'btree'
        ? 'index'
        : `${method} index`;
  const spelled = parts.map(
    ({ column, expression, prefix, descending }) =>
      `${expression ?? column}${prefix ? `(${prefix})` : ''}${descending ? ' DESC' : ''}`,
  );
  return `${noun} on (${spelled.join(', ')})${where ? ` where ${where}` : ''}${countsNull ? ' that counts NULL as a value' : ''}`;
}

/** A source index as the target could declare it. */
export function declareIndex(pairing: Pairing, index: DeclaredIndex): DeclaredIndex | undefined {
  const { migration, tables } = pairing;
  const { sameEngine } = migration;
  const parts = index.parts.map(({ column, expression, modifier, ...part }): IndexPart => ({
    ...part,
    modifier: sameEngine ? modifier : undefined,
    ...(expression === undefined
      ? { column: pairing.nameOf('source', column ?? '') }
      : { expression: pairing.translate(expression) }),
  }));
  const where = index.where && pairing.translate(index.where);
  const names = parts.map(({ column }) => column ?? 'expr');
  if (
    parts.some((part) => !(part.column ?? part.expression)) ||
    pairing.lacks(names) ||
    (index.where && !where)
  )
    return undefined;
  // Other engines' names for these are reserved, or are those of a column.
  const isMadeUp =
    index.primary || index.name.startsWith('sqlite_') || (!sameEngine && pairing.own('source', index.name));
  const name = isMadeUp
    ? [tables.target.name, ...(index.primary ? ['pkey'] : [...names, 'key'])].join('_')
    : index.name;
  return {
    ...index,
    name: migration.freeName(name),
    parts,
    where,
    settings: sameEngine ? index.settings : undefined,
  };
}

export function compareIndexes(pairing: Pairing): void {
  const { migration, tables } = pairing;
  const { sameEngine, inventories } = migration;
  const all: Both<Meant[]> = bothSides((side) =>
    tables[side].indexes.map((index) => meant(pairing, side, index)),
  );
  const explained = new Set<Meant>();
  const isMadeUpId = (side: Side, { index }: Meant): boolean =>
    index.primary && index.parts.every(({ column = '' }) => pairing.own(side, column)?.surrogate);

  for (const want of all.source) {
    const { index } = want;
    if (pairing.leavesOut(want.columns) || (isMadeUpId('source', want) && pairing.lacks(want.columns)))
      continue;
    const needsPrimary = index.primary && !inventories.target.onlyIndexes;
    const serving = all.target.filter((have) =>
      needsPrimary ? have.index.primary && sameSet(have.parts, want.parts) : serves(have, want, sameEngine),
    );
    const have = soundest(serving, (one) => one.index);
    const [kind, wanted] = [kindOf(index), `the source's ${describe(index)}`];
    if (have) {
      for (const one of serving) if (!one.index.unique || needsPrimary) explained.add(one);
      pairing.requireInForce('index', index, have.index);
      if (!index.unique && !serving.some((one) => sortsAlike(one.index, index)))
        pairing.report(
          'NOTE',
          kind,
          index.name,
          `The target's ${describe(have.index)} sorts in another way than ${wanted}.`,
        );
      if (sameEngine && index.deferrable && !have.index.deferrable)
        pairing.report(
          'NOTE',
          kind,
          index.name,
          `Only on the source can the ${describe(index)} be deferred.`,
        );
      continue;
    }
    // A dump leaves out an index that does nothing.
    if (index.lapse && !index.lapse.partly) continue;
    const similar = sameEngine
      ? undefined
      : all.target.find(
          (one) =>
            !explained.has(one) &&
            mayServe(one, want) &&
            !all.source.some((other) => serves(one, other, false)),
        );
    if (similar) {
      explained.add(similar);
      pairing.report(
        'NOTE',
        kind,
        index.name,
        `Two engines cannot compare ${wanted} with the target's ${describe(similar.index)}, so check that they agree.`,
      );
      continue;
    }
    const other = needsPrimary ? all.target.find((one) => one.index.primary) : undefined;
    if (other) explained.add(other);
    const isHeld = other?.columns.some(
      (name) => pairing.own('target', name)?.pinned || pairing.own('target', name)?.counter,
    );
    const declared = isHeld ? undefined : declareIndex(pairing, index);
    const detail = index.implicit
      ? `The source keeps an ${describe(index)} for a foreign key. The target has none, so looking rows up by that key reads the whole table.`
      : `The target lacks ${wanted}.${other ? ` It has a ${describe(other.index)}.` : ''}`;
    pairing.report(
      index.implicit ? 'NOTE' : 'FAIL',
      kind,
      index.name,
      detail,
      declared &&
        pairing.ddl?.addIndex(
          { ...tables.target, columns: [...pairing.partners.values()] },
          declared,
          other?.index,
        ),
    );
  }

  for (const have of all.target) {
    const { index } = have;
    if (explained.has(have) || index.implicit || isMadeUpId('target', have)) continue;
    if (all.source.some((one) => serves(one, have, sameEngine, true))) continue;
    pairing.report('NOTE', kindOf(index), index.name, `Only the target has the ${describe(index)}.`);
  }
}
