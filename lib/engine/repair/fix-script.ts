import { exceeds, overLimit } from '../../connectors/shared/statement-limit';
import { at } from '../../core/at';
import { isRowproofError, RowproofError } from '../../core/errors';
import type { FixKind } from '../../core/reconcile/decide-fix';
import { plainUnit, untangle } from '../../core/reconcile/untangle';
import type { Notice } from '../../core/run/notice';
import { type Column, sameTable } from '../../core/table';
import type { Row, Value } from '../../core/values/value';
import { quoteAll } from '../../core/wording';
import { withDatabases } from '../databases';
import { inReadBatches } from '../recheck';
import { Cascades, CascadeWarnings, hazardsOf, needsConsent } from './cascades';
import { guardedChanges } from './guarded-changes';
import type { ItemFix, ItemResult } from './journal';
import { prepareRepair, type Repair } from './prepare-repair';
import { temporaryValues } from './temporary-values';
import { withheldColumns } from './withheld-columns';

/** A script is ordered and held in memory whole. */
const MAX_SCRIPT_MEGABYTES = 64;

export interface FixScript {
  command: string;
  /** From the settings to the commit. */
  statements: string[];
  counts: Record<FixKind, number>;
  /** The differences that it does not fix. `key` is absent where there is none, or it is withheld. */
  leftOut: { key?: Row; reason: string }[];
  notices: Notice[];
}

/**
 * What a reconcile would write now, as statements that guard themselves. Rows are read afresh, so no value is clipped.
 * Without `showsUncompared`, a fix that needs a column which the run did not compare is left out, like one that needs a masked column.
 */
export function fixScript(repair: Repair, showsUncompared: boolean): Promise<FixScript> {
  return withDatabases(repair.ends, undefined, async (databases) => {
    const { script: writer, statementLimit } = (await databases.read('target')).writer ?? {};
    if (!writer)
      throw new RowproofError(
        'CONFLICT',
        `A ${databases.connector('target').label} target takes no SQL script.`,
      );
    const { plan, reader, read, reach, notices, items, unfixable, weightOf, decide } = await prepareRepair(
      databases,
      repair,
    );
    if (items.reduce((sum, item) => sum + weightOf(item), 0) > MAX_SCRIPT_MEGABYTES << 20) {
      throw new RowproofError(
        'TOO_LARGE',
        `The rows that differ hold over ${MAX_SCRIPT_MEGABYTES} MB, which is more than a script may. Reconcile them, or narrow the run with WHERE conditions.`,
      );
    }
    const withheld = withheldColumns(plan, repair.restrictions, showsUncompared);
    const keyColumns = read.key.map((index) => at(read.fields, index).column);
    const keyShown = !keyColumns.some((column) => withheld.has(column));
    const keys = new Map(
      repair.items.map(({ id, locator }) => [id, locator?.keys.source ?? locator?.keys.target]),
    );
    const leftOut: FixScript['leftOut'] = [];
    const leave = (id: string, reason: string): number =>
      leftOut.push({ key: keyShown ? keys.get(id) : undefined, reason });
    const note = (results: ItemResult[]): void =>
      results.forEach((result) => result.result === 'skipped' && leave(result.id, result.reason));
    note(unfixable);

    const { references, blindSpots } = reach;
    const { allowCascade } = repair.options;
    const [forbidden, allowed] = allowCascade ? [[], hazardsOf(reach)] : [hazardsOf(reach), []];
    const warnings = new CascadeWarnings(new Cascades(reader, read, allowed));
    const fixes: ItemFix[] = [];
    for (const batch of inReadBatches(items, weightOf)) {
      const decided = await decide(batch);
      note(decided.results);
      await warnings.add(decided.fixes);
      const refused = await new Cascades(reader, read, forbidden).refuse(
        decided.fixes.flatMap(plainUnit),
        needsConsent,
      );
      const reasons = new Map(refused.map(({ fix, reason }) => [fix, reason]));
      for (const fix of decided.fixes) {
        const needed = new Set([...keyColumns, ...fix.values.map(([column]) => column)]);
        const hidden = [...needed].flatMap((column) => (withheld.has(column) ? [column.name] : []));
        const reason = hidden.length > 0 ? `Your role may not see ${quoteAll(hidden)}.` : reasons.get(fix);
        if (reason) leave(fix.item.id, reason);
        else fixes.push(fix);
      }
    }

    const guarded = plan.columns
      .map(({ target }) => target)
      .filter((index) => {
        const { column } = at(read.fields, index);
        return !withheld.has(column) && !column.generated && !keyColumns.includes(column);
      });
    // Not every database lets a write read its own table.
    const watched = (allowCascade ? [] : references).filter(({ from }) => !sameTable(from, read.table));
    const temporary = await temporaryValues(reader, read.table, fixes);
    const value = (column: Column): Value | undefined =>
      withheld.has(column) ? undefined : temporary(column);
    const counts = { insert: 0, update: 0, delete: 0 };
    const statements = untangle(read, fixes, references, { value, blindSpots }).flatMap((unit) => {
      const members = new Set(unit.map(({ fix }) => fix));
      try {
        const written = guardedChanges(read, unit, guarded, watched).map((change) =>
          writer.statement(read.table, change),
        );
        for (const sql of written) if (exceeds(sql, statementLimit)) throw overLimit(sql, statementLimit);
        for (const { kind } of members) counts[kind]++;
        return written;
      } catch (error) {
        if (!isRowproofError(error)) throw error;
        for (const { item } of members) leave(item.id, error.message);
        return [];
      }
    });
    return {
      command: writer.command,
      statements: [...writer.opening, ...statements, 'COMMIT'],
      counts,
      leftOut,
      notices: [...notices, ...warnings.notices()],
    };
  });
}
