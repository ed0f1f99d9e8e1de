import type { z } from 'zod';
import { lowestRoleFor, may, type Permission, type Role, roleLabels } from '../core/access/roles';
import { isRowproofError, RowproofError } from '../core/errors';
import { parseInput } from '../core/parse-input';
import { versionSchema } from '../core/version';
import { lockName, store, type Transaction } from '../store/client';
import { enqueued } from '../store/jobs';
import { record, recordEdit } from './audit/record';
import { isRefusal, recordRefusal, writes } from './audit/refusal';
import { type Editable, versionOf } from './edits/editable';
import { staleSave } from './edits/stale';
import { deletedSchema } from './inputs';

export interface Caller {
  id: string;
  email: string;
  role: Role;
  /** The suite that the runs which it starts are to join. Without one, each is a suite of its own. */
  suite?: { id: string; entityIds: string[]; firingId?: string };
  /** Set while a schedule or trigger flow acts for this user. `onWrite` joins the transaction of each change. */
  agent?: { label: string; onWrite(transaction: Transaction, subjectId: string | null): Promise<void> };
}

/** Who or what a history shows as having started something. */
export function starterOf({ email, agent }: Caller): string {
  return agent ? `${email}, by ${agent.label}` : email;
}

export function emailOfStarter(starter: string): string {
  return starter.replace(/, by .*/s, '');
}

export interface Context {
  caller: Caller;
  /**
   * Runs a change and its audit row in one transaction.
   * To `edited` it may add the keys of things that it changes besides the one that the operation `edits`.
   */
  write<T>(
    subjectId: string | null,
    summary: string,
    change: (transaction: Transaction, edited: string[]) => Promise<T>,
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
  /**
   * Reads the thing that the operation changes. The input then takes a `version`, a stale one is refused, and the audit
   * row lists what changed. If the thing changes between the start of `run` and its `write`, `run` starts again.
   */
  edits?(input: z.output<Input>, client: Transaction, caller: Caller): Promise<Editable>;
  run(input: z.output<Input>, context: Context): Promise<Output>;
}

export type Operation<Input extends z.ZodObject = z.ZodObject, Output = unknown> = Omit<
  Definition<Input, Output>,
  'run' | 'edits'
> &
  ((caller: Caller | null, input: z.input<Input>) => Promise<Output>);

/** The thing was changed while an operation prepared its write, which might therefore put old values back. */
class Overtaken extends Error {}

/** An operation that calls another passes its refusal on. */
const recorded = new WeakSet<Error>();

/** The thing that is being edited, as it was before the operation read anything, and how to read it again. */
interface Edit {
  before: Editable;
  read(client: Transaction): Promise<Editable>;
}

function writerFor({ email, agent }: Caller, action: string, edit?: Edit): Context['write'] {
  return async (subjectId, summary, change) => {
    const result = await store().$transaction(async (transaction) => {
      if (edit) {
        await lockName(transaction, edit.before.lock ?? edit.before.key);
        if (versionOf(await edit.read(transaction)) !== versionOf(edit.before)) throw new Overtaken();
      }
      const edited: string[] = [];
      const changed = await change(transaction, edited);
      const entry = {
        actor: email,
        action,
        subjectId,
        summary: agent ? `${summary}, for ${agent.label}` : summary,
        edited,
      };
      if (edit) await recordEdit(transaction, entry, edit.before, await edit.read(transaction));
      else await record(transaction, entry);
      await agent?.onWrite(transaction, subjectId);
      return changed;
    });
    enqueued.emit('job');
    return result;
  };
}

/** The one door: pages, server actions and REST all come through it, and it has no way round its role check. */
export function defineOperation<Input extends z.ZodObject, Output>({
  run,
  edits,
  name,
  ...definition
}: Definition<Input, Output>): Operation<Input, Output> {
  const schema = edits ? definition.input.extend({ version: versionSchema.optional() }) : definition.input;

  async function perform(caller: Caller, given: z.input<Input>): Promise<Output> {
    const require = (permission: Permission): void => {
      if (may(caller.role, permission)) return;
      throw new RowproofError(
        'FORBIDDEN',
        `Your role, ${roleLabels[caller.role]}, may not do this. It takes at least the ${roleLabels[lowestRoleFor(permission)]} role.`,
      );
    };
    const subject = definition.orSelf && (given as Record<string, unknown> | null)?.[definition.orSelf];
    if (subject !== caller.id) require(definition.permission);
    if (!edits)
      return run(parseInput(definition.input, given), { caller, require, write: writerFor(caller, name) });

    const { version: seen, ...fields } = parseInput(schema, given) as { version?: string };
    const input = fields as z.output<Input>;
    const read = (client: Transaction): Promise<Editable> => edits(input, client, caller);
    // Each round that is lost was won by another save, so this ends.
    for (;;) {
      const before = await read(store());
      const version = versionOf(before);
      if (seen !== undefined && seen !== version)
        throw await staleSave(store(), { key: before.key, version, seen });
      try {
        return await run(input, { caller, require, write: writerFor(caller, name, { before, read }) });
      } catch (error) {
        if (!(error instanceof Overtaken)) throw error;
      }
    }
  }

  async function call(caller: Caller | null, input: z.input<Input>): Promise<Output> {
    if (!caller)
      throw new RowproofError(
        'UNAUTHENTICATED',
        'Sign in, or send an API token as "Authorization: Bearer <token>".',
      );
    try {
      return await perform(caller, input);
    } catch (error) {
      if (writes(name) && isRowproofError(error) && isRefusal(error) && !recorded.has(error)) {
        recorded.add(error);
        await recordRefusal(store(), { actor: caller.email, action: name, input }, error);
      }
      throw error;
    }
  }
  return Object.assign(Object.defineProperty(call, 'name', { value: name }), definition, {
    input: schema,
  }) as Operation<Input, Output>;
}

/** An operation that deletes what its `id` names. They all answer alike. */
export function defineDeletion<Input extends z.ZodObject & z.ZodType<{ id: string }>>({
  run,
  ...definition
}: Omit<Definition<Input, unknown>, 'output'>): Operation<Input, z.output<typeof deletedSchema>> {
  return defineOperation({
    ...definition,
    output: deletedSchema,
    run: (input, context) => run(input, context).then(() => ({ id: input.id, deleted: true as const })),
  });
}
