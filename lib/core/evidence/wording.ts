/** What the terminal and the printed report both say of a sign-off. */
import { moment } from '../report/html';
import type { SuiteVerdict } from '../run/suite';
import { type Tone, withTolerated } from '../run/verdict';
import { type Both, sides } from '../side';
import { sumOf } from '../sum-of';
import { countOf, formatCount } from '../wording';
import type { Manifest } from './manifest';
import type { ServerRecord } from './servers';

export const verdictTones: Record<SuiteVerdict, Tone> = {
  PASS: 'match',
  FAIL: 'differ',
  INCOMPLETE: 'failed',
};

export function headlineOf({
  verdict,
  tables,
  findings,
  unchecked,
}: Pick<Manifest, 'verdict' | 'tables' | 'findings' | 'unchecked'>): string {
  const having = (wanted: SuiteVerdict): number => tables.filter((table) => table.verdict === wanted).length;
  const found = (wanted: string): number => findings.filter(({ severity }) => severity === wanted).length;
  const some = (count: number, one: string, many: string): string[] =>
    count > 0 ? [countOf(count, one, many)] : [];
  const all = countOf(tables.length, 'table');
  const rows = countOf(
    sumOf(tables, ({ sourceRows }) => sourceRows ?? 0),
    'row',
  );
  const blocking = [
    ...some(unchecked.length, 'thing was not checked', 'things were not checked'),
    ...(having('INCOMPLETE') > 0 ? [`no verdict on ${formatCount(having('INCOMPLETE'))} of ${all}`] : []),
    ...(having('FAIL') > 0 ? [`rows differ in ${formatCount(having('FAIL'))} of ${all}`] : []),
    ...some(found('FAIL'), 'finding in the structure', 'findings in the structure'),
  ];
  const accepted = found('ACCEPTED') + sumOf(tables, ({ acceptedDifferences }) => acceptedDifferences);
  const text =
    verdict === 'PASS'
      ? `${all} and ${rows} compared, with nothing open`
      : blocking.join(', ') ||
        (tables.length === 0 ? 'no table was compared' : 'it was cut short, or is out of date');
  return withTolerated(
    text,
    sumOf(tables, ({ toleratedValues }) => toleratedValues),
    accepted,
  );
}

export function signingOf({ signedOff }: Manifest): string {
  return signedOff ? `Signed off by ${signedOff.by} at ${moment(signedOff.at)}.` : 'Nobody has signed off.';
}

export function warningsOf(servers: Both<ServerRecord>): string[] {
  return sides
    .filter((side) => servers[side].writtenDuringRun)
    .map(
      (side) =>
        `The ${side} was written to during the run, so its rows may no longer be those that were compared.`,
    );
}
