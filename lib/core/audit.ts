import { z } from 'zod';

const valueSchema = z.string().nullable().describe('Null when there was none');

const changeSchema = z.object({
  field: z.string(),
  from: valueSchema.optional(),
  to: valueSchema.optional().describe('Left out, like from, for a secret and for what a mask may hide'),
});

export const changesSchema = z.array(changeSchema);
export type Change = z.infer<typeof changeSchema>;

export const auditEventSchema = z
  .object({
    id: z.string(),
    at: z.string(),
    actor: z.string().describe('The email of the user, as it was then'),
    action: z.string().describe('The name of the operation'),
    subjectId: z.string().nullable().describe('The id of what it acted on'),
    summary: z.string(),
    changes: changesSchema,
  })
  .meta({ id: 'AuditEvent' });

export type AuditEventView = z.infer<typeof auditEventSchema>;

export const auditChoicesSchema = z.object({ actors: z.array(z.string()), actions: z.array(z.string()) });

export type AuditChoices = z.infer<typeof auditChoicesSchema>;

export function changeInWords({ field, from, to }: Change): string {
  const shown = (value: string | null | undefined): string => (value === null ? 'none' : `"${value}"`);
  return from === undefined ? `${field} (not shown)` : `${field} from ${shown(from)} to ${shown(to)}`;
}
