/** What differs between two sign-offs of one scope. */
import type { Finding } from '../structure/finding';
import { sumOf } from '../sum-of';
import { countOf } from '../wording';
import type { Changes } from './board';
import { type Line, matrixOf, type Results } from './matrix';

function inWords({ differences, structure, state }: Line): string {
  const faults = [
    ...(differences > 0 ? [countOf(differences, 'difference')] : []),
    ...(structure.open > 0 ? [countOf(structure.open, 'finding')] : []),
  ];
  return faults.join(', ') || (state === 'passed' ? 'Passed' : 'Not proven');
}

/** The open findings of `these` that `those` looked for, and did not find. */
function onlyIn(these: Results, those: Results): number {
  const identityOf = ({ kind, table, object }: Finding): string => JSON.stringify([kind, table, object]);
  const known = new Set(those.findings.filter(({ severity }) => severity !== 'NOTE').map(identityOf));
  const unseen = new Set(those.unchecked.map(({ table }) => table));
  return these.findings.filter(
    (one) => one.severity === 'FAIL' && !known.has(identityOf(one)) && !unseen.has(one.table),
  ).length;
}

/** `lines` are those of `now`. Each comes back with what it was, if it has changed. */
export function changesSince(
  before: Results,
  now: Results,
  lines: Line[],
): { lines: Line[]; changes: Omit<Changes, 'sinceId'> } {
  const earlier = matrixOf(before);
  const pairOf = ({ table, targetTable }: Line): string => JSON.stringify([table, targetTable]);
  const [byPair, byTable] = [
    new Map(earlier.map((line) => [pairOf(line), line])),
    new Map(earlier.map((line) => [line.table, line])),
  ];
  const both = lines.map((line) => ({ line, old: byPair.get(pairOf(line)) ?? byTable.get(line.table) }));
  const marked = both.map(({ line, old }) => {
    const was = old ? inWords(old) : line.table === null ? 'Passed' : 'Not there';
    return { ...line, was: was === inWords(line) ? null : was };
  });
  const became = (state: Line['state']): number =>
    both.filter(
      ({ line, old }) => line.table !== null && line.state === state && (old?.state ?? 'passed') !== state,
    ).length;
  return {
    lines: marked,
    changes: {
      tablesMended: became('passed'),
      tablesBroken: became('blocking'),
      differencesBefore: sumOf(earlier, (line) => line.differences),
      findingsMended: onlyIn(before, now),
      findingsNew: onlyIn(now, before),
      changed: marked.filter(({ was }) => was !== null).length,
    },
  };
}
