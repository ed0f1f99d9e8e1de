import type { Acceptor } from '../../core/acceptances/match';
import { isOpen } from '../../core/acceptances/marks';
import { explain, type Explaining } from './explain';
import type { Entry, Ledger } from './ledger';

/** Finds the causes of all that the ledger holds, and marks the differences of those that are accepted. */
export async function acceptCauses(
  explaining: Explaining,
  acceptor: Acceptor,
  ledger: Ledger,
): Promise<void> {
  const { findings } = await explain(explaining, ledger.read());
  const accepted = findings.causes.flatMap((cause) => {
    const mark = acceptor.markerOf(cause);
    const rows = cause.rows[Symbol.iterator]();
    return mark ? { mark, rows, next: rows.next() } : [];
  });
  if (accepted.length === 0) return;
  let row = 0;
  for await (const entries of ledger.read()) {
    const changed: Entry[] = [];
    for (const entry of entries.filter(isOpen)) {
      let { difference } = entry;
      for (const cause of accepted) {
        if (cause.next.value !== row) continue;
        difference = cause.mark(difference);
        cause.next = cause.rows.next();
      }
      if (difference !== entry.difference) changed.push({ ...entry, difference });
      row++;
    }
    if (changed.length > 0) await ledger.revise(changed, []);
  }
}
