import type { Session } from '../../connectors/connector';
import type { TableRead } from '../../core/plan/plan';
import type { Fix } from '../../core/reconcile/decide-fix';
import type { Notice } from '../../core/run/notice';
import { type Reference, sameTable, type TableShape } from '../../core/table';
import { countOf } from '../../core/wording';
import { identify, keyBefore } from './fix-keys';
import type { ItemFix } from './journal';
import type { Refused } from './target-writer';

/** The references of one table through which a delete could take other rows with it. */
export class Cascades {
  constructor(
    private readonly session: Session,
    private readonly read: TableRead,
    private readonly references: Reference[],
  ) {}

  /** Each delete among the fixes, once for each reference by which other rows would follow it. */
  async find<F extends Fix>(fixes: readonly F[]): Promise<[F, Reference][]> {
    const { session, read, references } = this;
    const deletes = references.length === 0 ? [] : fixes.filter(({ kind }) => kind === 'delete');
    const keyed = deletes.map((fix) => ({ fix, key: keyBefore(read, fix) }));
    const found: [F, Reference][] = [];
    for (const reference of keyed.length > 0 ? references : []) {
      const keys = keyed.map(({ key }) => key);
      const referred = new Set((await session.referredKeys(read, keys, reference)).map(identify));
      for (const { fix, key } of keyed) if (referred.has(identify(key))) found.push([fix, reference]);
    }
    return found;
  }

  async refuse<F extends Fix>(fixes: readonly F[], advice: string): Promise<Refused<F>[]> {
    return [...new Map(await this.find(fixes))].map(([fix, { from }]) => ({
      fix,
      landed: false,
      reason: `Deleting this row would cascade to rows of "${from.name}"${advice}`,
      retry: sameTable(from, this.read.table),
    }));
  }
}

export const NEEDS_CONSENT = ', which undo cannot bring back. It is deleted only with allowCascade.';

/** Counts the deletes that take more than their before-images hold: rows of other tables, or columns that the target does not show. */
export class CascadeWarnings {
  private readonly reached = new Map<string, Set<string>>();
  private readonly partlySeen = new Set<string>();

  constructor(
    private readonly cascades: Cascades,
    private readonly table: TableShape,
  ) {}

  async add(fixes: ItemFix[]): Promise<void> {
    for (const [{ item }, { from }] of await this.cascades.find(fixes))
      this.reached.set(from.name, (this.reached.get(from.name) ?? new Set<string>()).add(item.id));
    if (this.table.isView || this.table.hasChildren)
      for (const { kind, item } of fixes) if (kind === 'delete') this.partlySeen.add(item.id);
  }

  notices(): Notice[] {
    const details = [...this.reached].map(
      ([table, { size }]) =>
        `${countOf(size, 'delete cascades', 'deletes cascade')} to rows of "${table}". Undo cannot bring those rows back.`,
    );
    const { name, isView } = this.table;
    if (this.partlySeen.size > 0)
      details.push(
        `${countOf(this.partlySeen.size, 'delete goes', 'deletes go')} through the ${isView ? 'view' : 'parent table'} "${name}". Undo brings back only the columns that it shows, and nothing that a cascade takes.`,
      );
    return details.map((detail) => ({ code: 'CASCADE_NOT_UNDONE', detail }));
  }
}
