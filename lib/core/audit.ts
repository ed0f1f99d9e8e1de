import { z } from 'zod';

export const auditEventSchema = z
  .object({
    id: z.string(),
    at: z.string(),
    actor: z.string().describe('The email of the user, as it was then'),
    action: z.string().describe('The name of the operation'),
    subjectId: z.string().nullable().describe('The id of what it acted on'),
    summary: z.string(),
  })
  .meta({ id: 'AuditEvent' });

export type AuditEventView = z.infer<typeof auditEventSchema>;

export const auditChoicesSchema = z.object({ actors: z.array(z.string()), actions: z.array(z.string()) });

export type AuditChoices = z.infer<typeof auditChoicesSchema>;
