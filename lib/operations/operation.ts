import { randomUUID } from 'node:crypto';
import type { z } from 'zod';
import { lowestRoleFor, may, type Permission, type Role, roleLabels } from '../core/access/roles';
import { RowproofError } from '../core/errors';
import { parseInput } from '../core/parse-input';
import { storable, store, type Transaction } from '../store/client';
import { enqueued } from '../store/queue';

export interface Caller {
  id: string;
  email: string;
  role: Role;
  /** Set while a schedule or trigger flow acts for this user. `onWrite` joins the transaction of each change. */
  agent?: { label: string; onWrite(transaction: Transaction, subjectId: string | null): Promise<void> };
}

/** Who or what a history shows as having started something. */
export function starterOf({ email, agent }: Caller): string {
  return agent ? `${email}, by ${agent.label}` : email;
}

export interface Context {
  caller: Caller;
  /** Runs a change and its audit row in one transaction. */
  write<T>(
    subjectId: string | null,
    summary: string,
    change: (transaction: Transaction) => Promise<T>,
  ): Promise<T>;
  /** For an operation whose permission depends on what it finds. */
  require(permission: Permission): void;
}

interface Definition<Input extends z.ZodObject, Output> {
  name: string;
  summary: string;
  permission: Permission;
  /** The input field that names a user. Anyone may call the operation on themselves. */
  orSelf?: string;
  input: Input;
  output: z.ZodType<Output>;
  run(input: z.output<Input>, context: Context): Promise<Output>;
}

export type Operation<Input extends z.ZodObject = z.ZodObject, Output = unknown> = Omit<
  Definition<Input, Output>,
  'run'
> &
  ((caller: Caller | null, input: z.input<Input>) => Promise<Output>);

/** The one door: pages, server actions and REST all come through it, and it has no way round its role check. */
export function defineOperation<Input extends z.ZodObject, Output>({
  run,
  name,
  ...definition
}: Definition<Input, Output>): Operation<Input, Output> {
  async function call(caller: Caller | null, input: z.input<Input>): Promise<Output> {
    if (!caller)
      throw new RowproofError(
        'UNAUTHENTICATED',
        'Sign in, or send an API token as "Authorization: Bearer <token>".',
      );
    const require = (permission: Permission): void => {
      if (may(caller.role, permission)) return;
      throw new RowproofError(
        'FORBIDDEN',
        `Your role, ${roleLabels[caller.role]}, may not do this. It takes at least the ${roleLabels[lowestRoleFor(permission)]} role.`,
      );
    };
    const subject = definition.orSelf && (input as Record<string, unknown> | null)?.[definition.orSelf];
    if (subject !== caller.id) require(definition.permission);

    const write: Context['write'] = async (subjectId, summary, change) => {
      const result = await store().$transaction(async (transaction) => {
        await transaction.auditEvent.create({
          data: {
            id: randomUUID(),
            actor: caller.email,
            action: name,
            subjectId,
            summary: storable(caller.agent ? `${summary}, for ${caller.agent.label}` : summary),
          },
        });
        const changed = await change(transaction);
        await caller.agent?.onWrite(transaction, subjectId);
        return changed;
      });
      enqueued.emit('job');
      return result;
    };
    return run(parseInput(definition.input, input), { caller, write, require });
  }
  return Object.assign(Object.defineProperty(call, 'name', { value: name }), definition) as Operation<
    Input,
    Output
  >;
}
