import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import { restrictableRoles } from '../../core/access/policy';
import { RowproofError } from '../../core/errors';
import { withheldManifest } from '../../core/evidence/withhold';
import { moment } from '../../core/report/html';
import type { SuiteVerdict } from '../../core/run/suite';
import { bothSides } from '../../core/side';
import { matrixOf } from '../../core/signoff/matrix';
import { signedArchive } from '../../engine/evidence/archive';
import { lockName, store, type Transaction } from '../../store/client';
import { documentIn, envelope } from '../../store/documents';
import { survey, withheldIn } from '../access/withheld';
import { downloadOf, downloadSchema } from '../download';
import { byId } from '../inputs';
import { defineOperation } from '../operation';
import { judgeSignoff, settleSignoffs, type Signoff } from '../suites/signoff';
import { describeSuite, findSuite, type SuiteRow, WITHOUT_SURVEY } from '../suites/suite';
import { type EvidenceRecord, recordOf } from './record';
import { signingKey } from './signing-key';

const keptRecord = documentIn('Evidence', 'record', envelope<EvidenceRecord>('manifest', 'ends'));

function refuseUnless(condition: unknown, message: string): void {
  if (!condition) throw new RowproofError('CONFLICT', message);
}

function refuseUnsignable({ signedBy }: SuiteRow, verdict: SuiteVerdict | null): void {
  refuseUnless(signedBy === null, `${signedBy} has signed this off already.`);
  refuseUnless(
    verdict === 'PASS',
    `Only a PASS that is not out of date can be signed off, and this is ${verdict}. Clear what blocks it, and start a new sign-off.`,
  );
}

/** A pass keeps its verdict as history, but nobody may put their name to what is known not to hold any more. */
async function refuseContradicted(
  transaction: Transaction,
  { pipelineId, startedAt }: SuiteRow,
  { frozen, tables }: Signoff,
): Promise<void> {
  const covered = new Set<string | null>(tables.map(({ table }) => table));
  const where = { pipelineId: pipelineId ?? '', signoff: { not: null }, startedAt: { gt: startedAt } };
  for (const suite of await transaction.suite.findMany({ where, omit: WITHOUT_SURVEY })) {
    const later = await judgeSignoff(suite, transaction);
    const isSame = isDeepStrictEqual(later.frozen.scope, frozen.scope);
    refuseUnless(
      !matrixOf(later).some(({ state, table }) => state === 'blocking' && (isSame || covered.has(table))),
      'A later sign-off found something that blocks the cut-over. Clear that, and start a new sign-off.',
    );
  }
}

export const signOffSuite = defineOperation({
  name: 'signOffSuite',
  summary: 'Put your name to a sign-off whose verdict is PASS. Its evidence then stays as it is',
  permission: 'configure',
  input: byId,
  output: z.object({
    id: z.string(),
    signedBy: z.string().describe("The caller's email"),
    signedAt: z.string().describe('Now'),
  }),
  async run({ id }, { caller, write }) {
    const suite = await findSuite(id);
    refuseUnless(suite.signoff, 'This suite compared only rows. Start one with signoff, and sign that off.');
    const { manifest, ends } = await recordOf(suite, caller);
    refuseUnsignable(suite, manifest.verdict);
    const [signedBy, signedAt] = [manifest.createdBy, manifest.createdAt];
    const record: EvidenceRecord = {
      manifest: { ...manifest, signedOff: { by: signedBy, at: signedAt } },
      ends,
    };
    await write(
      id,
      `Signed ${await describeSuite(suite)}, which passed at ${moment(manifest.endedAt)}`,
      async (transaction) => {
        await lockName(transaction, id);
        const now = await findSuite(id, transaction);
        const signoff = await judgeSignoff(now, transaction);
        refuseUnsignable(now, signoff.verdict);
        await refuseContradicted(transaction, now, signoff);
        await settleSignoffs(transaction, { id });
        await transaction.suite.update({ where: { id }, data: { signedBy, signedAt } });
        await transaction.evidence.create({ data: { suiteId: id, record: JSON.stringify(record) } });
      },
    );
    return { id, signedBy, signedAt };
  },
});

export const exportEvidence = defineOperation({
  name: 'exportEvidence',
  summary: "Download a suite's evidence, once it has ended: a zip archive, signed with the site's key",
  permission: 'view',
  input: byId,
  output: downloadSchema,
  async run({ id }, { caller }) {
    const kept = await store().evidence.findUnique({ where: { suiteId: id } });
    const { manifest, ends } = kept ? keptRecord(kept) : await recordOf(await findSuite(id), caller);
    await survey();
    const withheld = await withheldIn(store(), restrictableRoles);
    const restrictions = ends ? withheld.between(ends) : bothSides(() => withheld.anywhere());
    const archive = signedArchive(withheldManifest(manifest, restrictions), await signingKey());
    return downloadOf(`${manifest.title}-evidence-${manifest.endedAt.slice(0, 10)}`, 'zip', [archive]);
  },
});
