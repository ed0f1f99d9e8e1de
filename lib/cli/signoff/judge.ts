import type { Acceptance } from '../../core/acceptances/entry';
import { acceptFindings } from '../../core/acceptances/findings';
import { type Use, withUses } from '../../core/acceptances/uses';
import { type Manifest, tableRecord } from '../../core/evidence/manifest';
import { signoffVerdict } from '../../core/run/suite';
import type { Finding } from '../../core/structure/finding';
import { surveyMigration } from '../../engine/signoff/survey';
import type { Report, TableResult } from '../compare/report';
import { compareTables } from '../compare/tables';
import { describeTable } from '../compare/text-report';
import { hintsOf, type Migration, specsOf } from '../migration/request';

export interface Judged extends Pick<Manifest, 'verdict' | 'startedAt' | 'endedAt' | 'tables' | 'unchecked'> {
  findings: Finding[];
  acceptances: (Acceptance & Use)[];
  /** In the order of `tables`. `lines` are what the terminal shows. */
  runs: { result: TableResult; lines: string[] }[];
}

/** Coverage and structure, and then every table's rows. `report` gets each table as it ends. */
export async function judge(migration: Migration, signal: AbortSignal, report?: Report): Promise<Judged> {
  const { pool, scope, acceptances, spec: shared, show } = migration;
  const startedAt = new Date().toISOString();
  const { pairs, unchecked, ...survey } = await pool.use(signal, async (access) =>
    surveyMigration(access, scope, await hintsOf(migration, access)),
  );
  const specs = specsOf(migration, pairs);
  const labels = specs.map(({ sourceTable }) => sourceTable);
  const { findings, ...accepted } = acceptFindings(survey.findings, acceptances, labels);

  const tables: Judged['tables'] = [];
  const runs: Judged['runs'] = [];
  for await (const { spec, result, first } of compareTables(specs, pool, signal)) {
    await report?.add(result, first);
    tables.push(tableRecord(spec, result, shared.options));
    runs.push({ result, lines: await describeTable(result, first(show)) });
  }
  const results = runs.map(({ result }) => result);
  return {
    verdict: signoffVerdict(results, findings, unchecked),
    startedAt,
    endedAt: new Date().toISOString(),
    tables,
    runs,
    findings,
    unchecked,
    acceptances: withUses(acceptances, [accepted, ...results]),
  };
}
