import type { Transaction } from '../../store/client';

/** A digest of all that a pipeline lends a sign-off. Undefined once the pipeline is deleted. */
export async function basisOf(client: Transaction, pipelineId: string | null): Promise<string | undefined> {
  const [row] = await client.$queryRaw<{ basis: string }[]>`
    SELECT encode(sha256(convert_to(concat(p.options, (
      SELECT string_agg(definition || options, '' ORDER BY id) FROM "Entity" WHERE "pipelineId" = p.id
    )), 'UTF8')), 'hex') AS basis FROM "Pipeline" p WHERE id = ${pipelineId}`;
  return row?.basis;
}

export const BASIS_CHANGED = "the pipeline's entities or saved options changed after this sign-off";

export async function hasOtherBasis(
  client: Transaction,
  pipelineId: string | null,
  basis: string,
): Promise<boolean> {
  return ((await basisOf(client, pipelineId)) ?? basis) !== basis;
}
