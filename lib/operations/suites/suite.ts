import { z } from 'zod';
import { frozenSignoffSchema, marksSchema } from '../../core/signoff/stored';
import { store, type Suite, type Transaction } from '../../store/client';
import { documentIn } from '../../store/documents';
import { found } from '../inputs';

/** A survey may run to megabytes, so it is read apart, and once. */
export const WITHOUT_SURVEY = { survey: true } as const;
export type SuiteRow = Omit<Suite, 'survey'>;

export const frozenSignoffOf = documentIn('Suite', 'signoff', frozenSignoffSchema);
export const marksOf = documentIn('Suite', 'marks', marksSchema.nullable());
export const suiteFailureOf = documentIn(
  'Suite',
  'failure',
  z.object({ code: z.string(), message: z.string() }).nullable(),
);

export async function findSuite(id: string, client: Transaction = store()): Promise<SuiteRow> {
  return found(await client.suite.findUnique({ where: { id }, omit: WITHOUT_SURVEY }), 'suite', id);
}

export async function findSignoff(id: string): Promise<SuiteRow> {
  const suite = await findSuite(id);
  return found(suite.signoff === null ? null : suite, 'sign-off', id);
}

/** For the audit log. */
export async function describeSuite({ signoff, pipelineId }: SuiteRow): Promise<string> {
  const pipeline = await store().pipeline.findUnique({ where: { id: pipelineId ?? '' } });
  return `a ${signoff === null ? 'suite' : 'sign-off'}${pipeline ? ` of "${pipeline.name}"` : ''}`;
}
