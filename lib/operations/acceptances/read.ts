import { z } from 'zod';
import { acceptanceViewSchema } from '../../core/acceptances/view';
import { at } from '../../core/at';
import { store } from '../../store/client';
import { idSchema, pageOf, paging } from '../inputs';
import { readPage } from '../listing';
import { defineOperation } from '../operation';
import { findPipeline } from '../pipelines/pipeline';
import { acceptanceAddress, findAcceptance, acceptanceViews } from './acceptance';

export const listAcceptances = defineOperation({
  name: 'listAcceptances',
  summary: "List a pipeline's accepted differences, each with how many things it covers",
  permission: 'view',
  input: z.strictObject({ pipelineId: idSchema, ...paging }),
  output: pageOf(acceptanceViewSchema),
  async run({ pipelineId, ...page }, { caller }) {
    await findPipeline(pipelineId);
    const { items, total } = await readPage(
      store().acceptance,
      { where: { pipelineId }, orderBy: [{ acceptedAt: 'asc' }, { id: 'asc' }] },
      page,
    );
    return { items: await acceptanceViews(pipelineId, items, caller.role), total };
  },
});

export const getAcceptance = defineOperation({
  name: 'getAcceptance',
  summary: 'Read an acceptance',
  permission: 'view',
  input: acceptanceAddress,
  output: acceptanceViewSchema,
  run: async (address, { caller }) =>
    at(await acceptanceViews(address.pipelineId, [await findAcceptance(address)], caller.role), 0),
});
