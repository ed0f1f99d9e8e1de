import { isRowproofError } from '../../core/errors';
import type { Fix } from '../../core/reconcile/decide-fix';
import type { TargetWriter, WriteResult } from './target-writer';

const MOST_STATEMENTS = 1000;
const MOST_CHARACTERS = 200_000;
const MAY_CLEAR = 'A real run also deletes it if its other fixes first delete or move those rows.';

/** A dry run: says what would become of each fix, and keeps the first statements that would be run. */
export class Preview<F extends Fix> {
  readonly sql: string[] = [];
  private characters = 0;

  constructor(private readonly writer: TargetWriter<F>) {}

  async add(fixes: F[]): Promise<WriteResult<F>[]> {
    const blocked = new Map(
      (await this.writer.cascading(fixes)).map((result) => [
        result.fix,
        result.retry ? { ...result, reason: `${result.reason} ${MAY_CLEAR}` } : result,
      ]),
    );
    return fixes.map((fix) => blocked.get(fix) ?? this.render(fix));
  }

  private render(fix: F): WriteResult<F> {
    try {
      for (const statement of this.writer.render(fix)) {
        this.characters += statement.length;
        if (this.sql.length < MOST_STATEMENTS && this.characters < MOST_CHARACTERS) this.sql.push(statement);
      }
      return { fix, landed: true, after: undefined };
    } catch (error) {
      if (!isRowproofError(error)) throw error;
      return { fix, landed: false, reason: error.message, retry: false };
    }
  }
}
