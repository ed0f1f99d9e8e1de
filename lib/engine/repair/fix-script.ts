import { exceeds, overLimit } from '../../connectors/shared/statement-limit';
import { at } from '../../core/at';
import { isRowproofError, RowproofError } from '../../core/errors';
import { columnAt } from '../../core/plan/keys';
import type { FixKind } from '../../core/reconcile/decide-fix';
import { plainUnit, tangleTest, type Unit, untangle } from '../../core/reconcile/untangle';
import type { Notice } from '../../core/run/notice';
import { type Column, sameTable } from '../../core/table';
import { type Row, type Value, weightOf as weightOfRow } from '../../core/values/value';
import { quoteAll } from '../../core/wording';
import { batchesOf } from '../batches';
import { withDatabases } from '../databases';
import { Cascades, CascadeWarnings, hazardsOf, needsConsent } from './cascades';
import { guardedChanges } from './guarded-changes';
import type { Item, ItemFix } from './journal';
import { prepareRepair, type Repair } from './prepare-repair';
import { Spool } from './spool';
import { temporaryValues } from './temporary-values';
import { withheldColumns } from './withheld-columns';

/** The fixes that may wait for each other are ordered in memory, all together. */
const MAX_ORDERED_MEGABYTES = 64;

export interface FixScript {
  command: string;
  /** From the settings to the commit, a part at a time. It can be read once. */
  statements: Iterable<string[]>;
  counts: Record<FixKind, number>;
  /** The differences that it does not fix. `key` is absent where there is none, or it is withheld. */
  leftOut: Spool<{ key?: Row; reason: string }>;
  notices: Notice[];
  close(): void;
}

/**
 * What a reconcile would write now, as statements that guard themselves. Rows are read afresh, so no value is clipped.
 * Without `showsUncompared`, a fix that needs a column which the run did not compare is left out, like one that needs a masked column.
 */
export function fixScript(repair: Repair, showsUncompared: boolean): Promise<FixScript> {
  const [early, inserts] = [new Spool<string>(), new Spool<string>()];
  const leftOut: FixScript['leftOut'] = new Spool();
  const close = (): void => [early, inserts, leftOut].forEach((spool) => spool.close());
  return withDatabases(repair.ends, undefined, async (databases) => {
    const { script: writer, statementLimit } = (await databases.read('target')).writer ?? {};
    if (!writer)
      throw new RowproofError(
        'CONFLICT',
        `A ${databases.connector('target').label} target takes no SQL script.`,
      );
    const { plan, reader, read, reach, notices, items, weightOf, decide } = await prepareRepair(
      databases,
      repair,
    );
    const withheld = withheldColumns(plan, repair.restrictions, showsUncompared);
    const keyColumns = read.key.map((index) => columnAt(read, index));
    const keyShown = !keyColumns.some((column) => withheld.has(column));
    const leave = ({ locator }: Item, reason: string): void =>
      leftOut.push({ key: keyShown ? (locator?.keys.source ?? locator?.keys.target) : undefined, reason });

    const { references, blindSpots } = reach;
    const { allowCascade } = repair.options;
    const [forbidden, allowed] = allowCascade ? [[], hazardsOf(reach)] : [hazardsOf(reach), []];
    const warnings = new CascadeWarnings(new Cascades(reader, read, allowed));
    const guarded = plan.columns
      .map(({ target }) => target)
      .filter((index) => {
        const { column } = at(read.fields, index);
        return !withheld.has(column) && !column.generated && !keyColumns.includes(column);
      });
    // Not every database lets a write read its own table.
    const watched = (allowCascade ? [] : references).filter(({ from }) => !sameTable(from, read.table));
    const counts = { insert: 0, update: 0, delete: 0 };

    const write = (unit: Unit<ItemFix>, part: Spool<string>): void => {
      const members = new Set(unit.map(({ fix }) => fix));
      let written;
      try {
        written = guardedChanges(read, unit, guarded, watched).map((change) =>
          writer.statement(read.table, change),
        );
        for (const sql of written) if (exceeds(sql, statementLimit)) throw overLimit(sql, statementLimit);
      } catch (error) {
        if (!isRowproofError(error)) throw error;
        return members.forEach(({ item }) => leave(item, error.message));
      }
      for (const { kind } of members) counts[kind]++;
      for (const sql of written) part.push(sql);
    };

    const isTangled = tangleTest(read, references);
    const tangled: ItemFix[] = [];
    let room = MAX_ORDERED_MEGABYTES << 20;
    for await (const batch of batchesOf(items, weightOf)) {
      const { fixes, results } = await decide(batch);
      const unwritten = new Map(results.map((result) => [result.id, result]));
      for (const item of batch) {
        const result = unwritten.get(item.id);
        if (result?.result === 'skipped') leave(item, result.reason);
      }
      await warnings.add(fixes);
      const refused = await new Cascades(reader, read, forbidden).refuse(
        fixes.flatMap(plainUnit),
        needsConsent,
      );
      const reasons = new Map(refused.map(({ fix, reason }) => [fix, reason]));
      for (const fix of fixes) {
        const needed = new Set([...keyColumns, ...fix.values.map(([column]) => column)]);
        const hidden = [...needed].flatMap((column) => (withheld.has(column) ? [column.name] : []));
        const reason = hidden.length > 0 ? `Your role may not see ${quoteAll(hidden)}.` : reasons.get(fix);
        if (reason) leave(fix.item, reason);
        else if (!isTangled(fix)) write(plainUnit(fix), fix.kind === 'insert' ? inserts : early);
        else if ((room -= weightOfRow([...(fix.source ?? []), ...(fix.before ?? [])])) >= 0)
          tangled.push(fix);
        else
          throw new RowproofError(
            'TOO_LARGE',
            `The rows that must be put in order, for a unique index or a foreign key to their own table, hold over ${MAX_ORDERED_MEGABYTES} MB, which is more than a script may. Reconcile them, or narrow the run with WHERE conditions.`,
          );
      }
    }

    const temporary = await temporaryValues(reader, read.table, tangled);
    const value = (column: Column): Value | undefined =>
      withheld.has(column) ? undefined : temporary(column);
    for (const unit of untangle(read, tangled, references, { value, blindSpots })) write(unit, early);

    function* statements(opening: readonly string[]): Generator<string[]> {
      yield [...opening];
      for (const part of [early, inserts]) yield* part.drain();
      yield ['COMMIT'];
    }
    const all = [...notices, ...warnings.notices()];
    return {
      command: writer.command,
      statements: statements(writer.opening),
      counts,
      leftOut,
      notices: all,
      close,
    };
  }).catch((error: unknown) => {
    close();
    throw error;
  });
}
