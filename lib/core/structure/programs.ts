/** Views and routines are checked for presence, and within one engine for their text. */
import { groupBy } from '../group-by';
import { pairTables } from '../names';
import { type Both, bothSides } from '../side';
import type { TableEntry, TableName } from '../table';
import type { Coverage } from './coverage';
import type { Finding, FindingKind } from './finding';
import type { DeclaredTable, Program, Routine } from './inventory';
import type { Migration } from './migration';
import { gistOf } from './text';

/** Undefined when either account may not read it. */
export function sameText(
  { inventories }: Migration,
  programs: Both<Program>,
  schemas: Both<string>,
): boolean | undefined {
  const { source, target } = programs;
  if (source.text === null || target.text === null) return undefined;
  const gist = (side: keyof typeof programs): string =>
    gistOf(programs[side].text ?? '', inventories[side].lexis, schemas[side]);
  return source.text === target.text || gist('source') === gist('target');
}

export function reportUnread(
  migration: Migration,
  table: string | null,
  subject: string,
  source: Program,
): void {
  const detail = `The ${source.text === null ? 'source' : 'target'}'s account may not read the text of ${subject}, so it was not compared.`;
  migration.unchecked.push({ table, detail });
}

/** The source's own statement, if it would make the same thing in the target's schema. */
export function copySql(
  migration: Migration,
  schemas: Both<string>,
  { createSql }: Program,
  replaced?: Program,
): string | undefined {
  const namesSchema = ['.', '".', '`.'].some((end) => createSql?.includes(schemas.source + end));
  if (!migration.sameEngine || !createSql || (namesSchema && schemas.source !== schemas.target))
    return undefined;
  return replaced?.dropSql ? `${replaced.dropSql};\n${createSql}` : createSql;
}

/** Each after those that it depends on, as far as there is no cycle. */
export function inDependencyOrder<T>(items: readonly T[], dependsOn: (item: T, other: T) => boolean): T[] {
  const [seen, ordered] = [new Set<T>(), [] as T[]];
  function visit(item: T): void {
    if (seen.has(item)) return;
    seen.add(item);
    for (const other of items) if (!seen.has(other) && dependsOn(item, other)) visit(other);
    ordered.push(item);
  }
  items.forEach(visit);
  return ordered;
}

interface Named extends TableName {
  program: Program;
}

function compareProgram(
  migration: Migration,
  coverage: Coverage,
  kind: FindingKind,
  noun: string,
  object: string,
  want: Named,
  have?: Named,
  replaced = have?.program,
): void {
  const schemas = { source: want.schema, target: have?.schema ?? coverage.placeOf(want.schema) };
  const subject = `the ${noun} "${object}"`;
  const fail = (detail: string): void => {
    const fixSql = copySql(migration, schemas, want.program, replaced) ?? null;
    migration.findings.push({ kind, severity: 'FAIL', table: null, object, detail, fixSql });
  };
  if (!have) {
    if (!migration.mayBeUnseen(kind === 'VIEW_MISSING' ? 'tables' : 'routines', null, subject))
      fail(`The target lacks ${subject}.`);
  } else if (migration.sameEngine) {
    const same = sameText(migration, { source: want.program, target: have.program }, schemas);
    if (same === undefined) reportUnread(migration, null, subject, want.program);
    else if (!same) fail(`The target has ${subject}, but with another definition.`);
  }
}

function noteExtra(migration: Migration, kind: FindingKind, noun: string, object: string): void {
  const finding: Finding = {
    kind,
    severity: 'NOTE',
    table: null,
    object,
    detail: `Only the target has the ${noun} "${object}".`,
    fixSql: null,
  };
  migration.findings.push(finding);
}

export function compareViews(migration: Migration, coverage: Coverage): void {
  const named = (table: DeclaredTable): Named => ({ ...table, program: table.view ?? { text: null } });
  const ordered = inDependencyOrder(
    coverage.views,
    ({ source }, other) => !other.target && (source.view?.text ?? '').includes(other.source.name),
  );
  for (const { source, target } of ordered) {
    // Replacing a view in place keeps what depends on it, but only works while its columns stay.
    const keepsColumns = target?.columns.every(
      ({ name, nativeType }, place) =>
        source.columns[place]?.name === name && source.columns[place].nativeType === nativeType,
    );
    const isReplaced =
      keepsColumns && [source, target].every((one) => one?.view?.createSql?.startsWith('CREATE OR REPLACE'));
    compareProgram(
      migration,
      coverage,
      'VIEW_MISSING',
      'view',
      source.label,
      named(source),
      target && named(target),
      isReplaced ? { text: null } : target?.view,
    );
    const lapse = source.view?.lapse ? undefined : target?.view?.lapse;
    if (lapse) {
      const detail = `The target has the view "${source.label}", but it is ${lapse.state}.`;
      migration.findings.push({
        kind: 'NOT_ENFORCED',
        severity: 'FAIL',
        table: null,
        object: source.label,
        detail,
        fixSql: lapse.fixSql,
      });
    }
  }
  for (const { label } of coverage.extra.filter(({ isView }) => isView))
    noteExtra(migration, 'TABLE_EXTRA', 'view', label);
}

/** Overloads pair by their arguments: by their types within one engine, and across two by their number, then as they come. */
function pairOverloads(sameEngine: boolean, wanted: Routine[], present: Routine[]): Map<Routine, Routine> {
  const passes: ((routine: Routine) => unknown)[] = sameEngine
    ? [({ kind, signature }) => `${kind} ${signature.join()}`]
    : [({ signature }) => signature.length, () => true];
  const pairs = new Map<Routine, Routine>();
  for (const traitOf of passes)
    for (const want of wanted.filter((one) => !pairs.has(one))) {
      const taken = [...pairs.values()];
      const have = present.find((one) => !taken.includes(one) && traitOf(one) === traitOf(want));
      if (have) pairs.set(want, have);
    }
  return pairs;
}

export function compareRoutines(migration: Migration, coverage: Coverage): void {
  const { inventories, sameEngine } = migration;
  const groups = bothSides((side) =>
    groupBy(
      inventories[side].routines.filter(({ auxiliary }) => sameEngine || !auxiliary),
      ({ label }) => label,
    ),
  );
  const entries = bothSides((side) =>
    [...groups[side].values()].flatMap((group): TableEntry[] =>
      group.slice(0, 1).map((one) => ({ ...one, isView: false })),
    ),
  );
  const partners = pairTables(entries.source, entries.target);
  const objectOf = (routine: Routine, group: Routine[]): string =>
    group.length > 1 ? `${routine.label}(${routine.signature.join(', ')})` : routine.label;
  const explained = new Set<Routine>();

  for (const [label, wanted] of groups.source) {
    const present = groups.target.get(partners.get(label)?.label ?? '') ?? [];
    const pairs = pairOverloads(sameEngine, wanted, present);
    for (const want of wanted) {
      // Where routines cannot be overloaded, the one of that name must make way.
      const have = pairs.get(want) ?? (wanted.length === 1 && present.length === 1 ? present[0] : undefined);
      if (have) explained.add(have);
      if (!coverage.covers('source', want)) continue;
      const isReplaced = pairs.has(want) && want.createSql?.startsWith('CREATE OR REPLACE');
      compareProgram(
        migration,
        coverage,
        'ROUTINE_MISSING',
        want.kind,
        objectOf(want, wanted),
        { ...want, program: want },
        have && { ...have, program: have },
        isReplaced ? { text: null } : have,
      );
    }
  }
  if (inventories.source.blindSpots.some(({ what }) => what === 'routines')) return;
  for (const group of groups.target.values())
    for (const have of group)
      if (!explained.has(have) && !have.auxiliary && coverage.covers('target', have))
        noteExtra(migration, 'ROUTINE_MISSING', have.kind, objectOf(have, group));
}
