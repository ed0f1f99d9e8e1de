import type { WritableSession } from '../../connectors/connector';
import { isRowproofError } from '../../core/errors';
import type { TableRead } from '../../core/plan/plan';
import { plainUnit } from '../../core/reconcile/untangle';
import { type Cascades, needsConsent } from './cascades';
import { changeOf } from './fix-keys';
import type { ItemFix, ItemResult } from './journal';

const MOST_STATEMENTS = 1000;
const MOST_CHARACTERS = 200_000;

const mayClear = ({ kind }: ItemFix): string =>
  `A real run also ${kind}s it if its other fixes first delete or move those rows.`;

/** A dry run: says what would become of each fix, and keeps the first statements that would be run. */
export class Preview {
  readonly sql: string[] = [];
  private characters = 0;

  constructor(
    private readonly session: WritableSession,
    private readonly read: TableRead,
    private readonly forbidden: Cascades,
  ) {}

  async add(fixes: ItemFix[]): Promise<ItemResult[]> {
    const refused = await this.forbidden.refuse(fixes.flatMap(plainUnit), needsConsent);
    const reasons = new Map(
      refused.map(({ fix, reason, retry }) => [fix, retry ? `${reason} ${mayClear(fix)}` : reason]),
    );
    return fixes.map((fix) => {
      const reason = reasons.get(fix) ?? this.render(fix);
      return reason ? { id: fix.item.id, result: 'skipped', reason } : { id: fix.item.id, result: fix.kind };
    });
  }

  /** Returns why the fix cannot be written, if it cannot. */
  private render(fix: ItemFix): string | undefined {
    try {
      const changes = plainUnit(fix).map((step) => changeOf(this.read, step));
      for (const statement of this.session.writer.render(this.read, changes)) {
        this.characters += statement.length;
        if (this.sql.length < MOST_STATEMENTS && this.characters < MOST_CHARACTERS) this.sql.push(statement);
      }
      return undefined;
    } catch (error) {
      if (!isRowproofError(error)) throw error;
      return error.message;
    }
  }
}
