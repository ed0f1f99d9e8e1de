import { RowproofError, toFailure } from '../../core/errors';
import { countOf, followedBy } from '../../core/wording';
import { print } from '../compare/report';
import { NO_VERDICT } from '../exit-codes';
import { cancelOnSignal } from '../lifetime';
import { type Ending, jsonOf, textOf } from './report';
import { Tally } from './tally';

/** Does a repair or an undo, says what it wrote even if it fails, and returns the exit code. `work` fills in both as it goes. */
export async function conclude(
  kind: Ending['kind'],
  { json }: { json?: boolean },
  work: (tally: Tally, ending: Ending, signal: AbortSignal) => Promise<void>,
): Promise<number> {
  const [tally, ending]: [Tally, Ending] = [
    new Tally(),
    { kind, notices: [], uncompared: [], notRepaired: [] },
  ];
  const report = (): Promise<void> => print((json ? jsonOf : textOf)(tally, ending));
  try {
    await work(tally, ending, cancelOnSignal());
  } catch (thrown) {
    const { code, message } = toFailure(thrown);
    const doubt = `The last commit was not confirmed, so ${countOf(tally.inDoubt, 'row')} may have been written and not counted.`;
    const error = tally.inDoubt > 0 ? new RowproofError(code, followedBy(message, doubt)) : thrown;
    ending.error = toFailure(error);
    await report();
    throw error;
  }
  await report();
  return ending.uncompared.length > 0 ? NO_VERDICT : Number(tally.tables.some(({ skipped }) => skipped > 0));
}
