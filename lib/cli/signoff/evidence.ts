import { writeFileSync } from 'node:fs';
import about from '../../../package.json';
import { RowproofError } from '../../core/errors';
import { findingRecord, type Manifest, type RepairRecord } from '../../core/evidence/manifest';
import type { ServerRecord } from '../../core/evidence/servers';
import type { Both } from '../../core/side';
import { signedArchive } from '../../engine/evidence/archive';
import type { Migration } from '../migration/request';
import { orUnwritable, refuseUnwritable } from '../output-file';
import { summarizeJournal } from '../repair/summary';
import { userName } from '../user-name';
import type { SignoffFlags } from './commands';
import { readKey } from './keys';
import type { Judged } from './judge';

async function repairsIn(journals: string[], { ends }: Migration): Promise<RepairRecord[]> {
  const repairs: RepairRecord[] = [];
  for (const path of new Set(journals)) {
    const { tables, startedAt: at, ...whole } = await summarizeJournal(path, ends.target.endpoint);
    repairs.push(...tables.map((table) => ({ at, ...whole, ...table })));
  }
  return repairs.sort((a, b) => a.at.localeCompare(b.at));
}

type WriteEvidence = (judged: Judged, servers: Both<ServerRecord>) => void;

/** Refuses what would keep the evidence from being written, before any table is read. */
export async function prepareEvidence(
  flags: SignoffFlags,
  migration: Migration,
): Promise<WriteEvidence | undefined> {
  const { evidence: path, signingKey, signedBy, journal = [] } = flags;
  const usage = (message: string): never => {
    throw new RowproofError('INVALID_INPUT', message);
  };
  if (path === undefined)
    return (signingKey ?? signedBy ?? journal[0]) === undefined
      ? undefined
      : usage('--signing-key, --signed-by and --journal are for the evidence, so give --evidence too.');
  const key = readKey(
    'signing',
    signingKey ?? usage('--evidence needs --signing-key, since evidence is always signed.'),
  );
  const by = signedBy === undefined ? userName() : signedBy.trim() || usage('--signed-by needs a name.');
  const taken = [...migration.files, ...journal, signingKey, flags.junit, flags.markdown];
  refuseUnwritable(path, 'evidence', { taken });
  const repairs = await repairsIn(journal, migration);

  return ({ verdict, startedAt, endedAt, tables, findings, unchecked, acceptances }, servers) => {
    const manifest: Manifest = {
      rowproofVersion: about.version,
      title: 'Sign-off',
      verdict,
      signedOff: verdict === 'PASS' ? { by, at: endedAt } : null,
      createdBy: by,
      createdAt: endedAt,
      startedBy: by,
      startedAt,
      endedAt,
      scope: migration.scope,
      servers,
      options: migration.spec.options,
      tables,
      findings: findings.map(findingRecord),
      unchecked,
      acceptances: acceptances.map(({ id: _, ...entry }) => ({ ...entry, acceptedBy: by, acceptedAt: null })),
      repairs,
    };
    const archive = signedArchive(manifest, key);
    orUnwritable(path, 'evidence', () => writeFileSync(path, archive));
  };
}
