import { toFailure } from '../../core/errors';
import { warningsOf } from '../../core/evidence/wording';
import type { Both } from '../../core/side';
import { readServerMarks, serversSince } from '../../engine/evidence/servers';
import { idleEntries } from '../accept-file';
import { jsonReport } from '../compare/json-report';
import { print } from '../compare/report';
import { EXIT_CODES } from '../exit-codes';
import { cancelOnSignal } from '../lifetime';
import { readMigration } from '../migration/request';
import { prepareReports } from '../reports/write';
import { plain } from '../terminal';
import type { SignoffFlags } from './commands';
import { prepareEvidence } from './evidence';
import { judge } from './judge';
import { resultsOf } from './results';
import { describeSignoff } from './text-report';

/** Returns the exit code. */
export async function signoff(given: Both<string>, flags: SignoffFlags): Promise<number> {
  const signal = cancelOnSignal();
  const json = flags.json ? jsonReport() : undefined;
  try {
    const migration = await readMigration(given, flags);
    const { pool, scope, files } = migration;
    const writeEvidence = await prepareEvidence(flags, migration);
    const writeReports = prepareReports(flags, [...files, flags.signingKey, ...(flags.journal ?? [])]);

    const marks = writeEvidence && (await readServerMarks(pool, scope.schemas, signal));
    const judged = await judge(migration, signal, json);
    const servers = marks && (await serversSince(pool, marks, signal));
    await pool.close();

    const { verdict, findings, unchecked, acceptances } = judged;
    const warnings = [...(servers ? warningsOf(servers) : []), ...idleEntries(acceptances)];
    if (!json) await print(describeSignoff(judged, warnings, flags));
    if (servers) writeEvidence(judged, servers);
    if (servers && !json) await print(`The signed evidence is in ${plain(flags.evidence ?? '')}.\n`);
    writeReports(resultsOf(judged, warnings));
    await json?.end({ verdict, findings, unchecked, acceptances, warnings });
    return EXIT_CODES[verdict];
  } catch (error) {
    await json?.end({ verdict: 'INCOMPLETE', findings: [], error: toFailure(error) });
    throw error;
  }
}
