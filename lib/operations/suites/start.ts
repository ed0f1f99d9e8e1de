import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import { invalidField, isRowproofError } from '../../core/errors';
import { withDefaults } from '../../core/run/saved-options';
import { bothSides } from '../../core/side';
import type { FrozenSignoff } from '../../core/signoff/stored';
import { EVERYTHING, scopeSchema } from '../../core/structure/scope';
import { store } from '../../store/client';
import { enqueue } from '../../store/jobs';
import { idSchema } from '../inputs';
import { type Context, defineOperation, starterOf } from '../operation';
import { findPipeline } from '../pipelines/pipeline';
import { savedOptionsOf } from '../pipelines/saved-options';
import { freezeEnd } from '../runs/run';
import { startRun } from '../runs/start';
import { basisOf } from './basis';

/** Starts a run of each entity that has none under way. */
async function startAll(
  { pipelineId, options }: Partial<Pick<z.output<typeof startRun.input>, 'pipelineId' | 'options'>>,
  { caller }: Context,
): Promise<{ id: string; jobIds: string[] }> {
  if (pipelineId !== undefined) await findPipeline(pipelineId);
  const entities = await store().entity.findMany({
    where: { pipelineId },
    select: { id: true, pipelineId: true },
    orderBy: [{ pipeline: { createdAt: 'asc' } }, { sourceTable: 'asc' }],
  });
  const suite = { id: randomUUID(), entityIds: entities.map(({ id }) => id) };
  await store().suite.createMany({ data: { ...suite, pipelineId, startedBy: caller.email } });
  const jobIds: string[] = [];
  for (const { id: entityId, ...entity } of entities) {
    try {
      jobIds.push((await startRun({ ...caller, suite }, { ...entity, entityId, options })).jobId);
    } catch (error) {
      // An entity that was deleted meanwhile needs no run either.
      if (!isRowproofError(error) || !['RUN_ALREADY_ACTIVE', 'NOT_FOUND'].includes(error.code)) throw error;
    }
  }
  return { id: suite.id, jobIds };
}

const output = z.object({
  id: z.string().describe("The suite's"),
  jobIds: z.array(z.string()).describe('Empty for a sign-off, whose runs start once it has found the tables'),
});

/** Its job finds the tables, so this reads neither database. */
export const startSignoff = defineOperation({
  name: 'startSignoff',
  summary: 'Start a sign-off',
  permission: 'run',
  input: startRun.input
    .pick({ pipelineId: true, options: true })
    .extend({ scope: scopeSchema.nullish().describe('Narrows a sign-off') }),
  output,
  async run({ pipelineId, options, scope }, { caller, write }) {
    // Read first, so that a change which comes between makes the sign-off out of date.
    const basis = (await basisOf(store(), pipelineId)) ?? '';
    const pipeline = await findPipeline(pipelineId);
    const frozen: FrozenSignoff = {
      ends: bothSides((side) => freezeEnd(pipeline[side])),
      role: caller.role,
      scope: scope ?? EVERYTHING,
      options: withDefaults({ comparisonProfile: 'LOSSLESS' }, savedOptionsOf(pipeline), options),
      own: options ?? {},
      basis,
    };
    const id = randomUUID();
    const data = {
      id,
      pipelineId,
      entityIds: [],
      signoff: JSON.stringify(frozen),
      status: 'PENDING',
      startedBy: starterOf(caller),
    };
    await write(id, `Started a sign-off of "${pipeline.name}"`, async (transaction) => {
      await transaction.suite.createMany({ data });
      await enqueue(transaction, [{ kind: 'signoff', subjectId: id, ownerId: id }]);
    });
    return { id, jobIds: [] };
  },
});

export const startSuite = defineOperation({
  name: 'startSuite',
  summary:
    "Start a suite: a run of each of a pipeline's entities that is not being validated already, or a sign-off",
  permission: 'run',
  input: startSignoff.input.extend({
    signoff: z
      .boolean()
      .nullish()
      .describe(
        "Covers the source's every table, with or without an entity, and the structure. Its profile is LOSSLESS unless one is given or saved",
      ),
  }),
  output,
  run({ signoff, scope, ...request }, context) {
    if (signoff) return startSignoff(context.caller, { ...request, scope });
    if (scope) throw invalidField('scope', 'scope narrows a sign-off, so it needs signoff to be true.');
    return startAll(request, context);
  },
});

export const validateAll = defineOperation({
  name: 'validateAll',
  summary: 'Start a suite of every entity that is not being validated already',
  permission: 'run',
  input: z.strictObject({ pipelineId: idSchema.optional().describe('By default, every pipeline') }),
  output,
  run: startAll,
});
