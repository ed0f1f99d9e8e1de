import { z } from 'zod';
import type { Role } from '../../core/access/roles';
import { at } from '../../core/at';
import { RowproofError } from '../../core/errors';
import { permissionFor, pipelinesIn } from '../../core/scheduler/action';
import {
  type AutomationKind,
  automationKinds,
  type AutomationView,
  firedSchema,
  firingSchema,
} from '../../core/scheduler/views';
import { capitalize } from '../../core/wording';
import { type Automation, store, type Transaction } from '../../store/client';
import type { Editable } from '../edits/editable';
import { tellerFor } from '../events/told';
import { byId, found, pageOf, paging } from '../inputs';
import { oldestFirst, readPage } from '../listing';
import { type Context, defineDeletion, defineOperation } from '../operation';
import {
  changeAutomation,
  type Changes,
  editableAutomation,
  findAutomation,
  lockAutomation,
  stepsOf,
  titleOf,
  viewerOf,
} from './automation';
import { awaitFiring, fire, toFiringView, waitFields } from './firing';

/** The operations that read the same for jobs and for trigger flows. */
// eslint-disable-next-line @typescript-eslint/explicit-module-boundary-types -- each operation's type comes from its schemas
export function sharedOperations<View>(
  kind: AutomationKind,
  output: z.ZodType<View>,
  extend: (automation: Automation, shared: AutomationView) => View,
) {
  const [Kind, { noun }] = [capitalize(kind), automationKinds[kind]];

  async function toViews(automations: Automation[], role: Role): Promise<View[]> {
    const [view, tell] = [await viewerOf(automations), await tellerFor(role)];
    return automations.map((automation) => {
      const told = (text: string | null): string | null =>
        text && tell(text, pipelinesIn(stepsOf(automation)));
      const { lastError, lastWarning } = automation;
      return extend(
        automation,
        view({ ...automation, lastError: told(lastError), lastWarning: told(lastWarning) }),
      );
    });
  }
  const toView = async (automation: Automation, role: Role): Promise<View> =>
    at(await toViews([automation], role), 0);

  const edits = async ({ id }: { id: string }, client: Transaction): Promise<Editable> =>
    editableAutomation(await findAutomation(kind, id, client));

  async function change(
    id: string,
    verb: string,
    changes: Changes,
    { caller, write }: Context,
  ): Promise<View> {
    const summary = `${verb} ${titleOf(await findAutomation(kind, id))}`;
    return toView(
      await write(id, summary, (transaction) => changeAutomation(transaction, id, changes, caller)),
      caller.role,
    );
  }

  const list = defineOperation({
    name: `list${Kind}s`,
    summary: `List ${noun}s`,
    permission: 'view',
    input: z.strictObject(paging),
    output: pageOf(output),
    async run(page, { caller }) {
      const { items, total } = await readPage(
        store().automation,
        { where: { kind }, orderBy: oldestFirst },
        page,
      );
      return { items: await toViews(items, caller.role), total };
    },
  });

  const get = defineOperation({
    name: `get${Kind}`,
    summary: `Read a ${noun}`,
    permission: 'view',
    input: byId,
    output,
    run: async ({ id }, { caller }) => toView(await findAutomation(kind, id), caller.role),
  });

  const history = defineOperation({
    name: `list${Kind}Firings`,
    summary: `List a ${noun}'s firings, newest first`,
    permission: 'view',
    input: byId.extend(paging),
    output: pageOf(firingSchema),
    async run({ id, ...page }, { caller }) {
      const where = { automationId: (await findAutomation(kind, id)).id };
      const { items, total } = await readPage(
        store().firing,
        { where, include: { starts: true }, orderBy: [{ firedAt: 'desc' }, { id: 'asc' }] },
        page,
      );
      const tell = await tellerFor(caller.role);
      return { items: items.map((firing) => toFiringView(firing, tell)), total };
    },
  });

  const run = defineOperation({
    name: `run${Kind}`,
    summary: `Fire a ${noun} now. One that reconciles takes the MANAGER role`,
    permission: 'run',
    input: byId.extend(waitFields),
    output: firedSchema,
    async run({ id, wait, wait_timeout_seconds }, context) {
      const title = titleOf(await findAutomation(kind, id));
      const firingId = await context.write(id, `Fired ${title}`, async (transaction) => {
        const automation = found(await lockAutomation(transaction, id), noun, id);
        context.require(permissionFor(stepsOf(automation)));
        const fired = await fire(transaction, automation, { source: 'manual', caller: context.caller });
        if (fired) return fired;
        throw new RowproofError(
          'CONFLICT',
          `${capitalize(title)} is already running. Wait for that firing to end.`,
        );
      });
      return awaitFiring(firingId, wait ? wait_timeout_seconds : 0);
    },
  });

  const setStatus = defineOperation({
    name: `set${Kind}Status`,
    summary: `Enable or disable a ${noun}`,
    permission: 'configure',
    input: byId.extend({ enabled: z.boolean() }),
    output,
    edits,
    run: ({ id, enabled }, context) => change(id, enabled ? 'Enabled' : 'Disabled', { enabled }, context),
  });

  const takeOver = defineOperation({
    name: `takeOver${Kind}`,
    summary: `Become a ${noun}'s owner, so that it acts with your role`,
    permission: 'configure',
    input: byId,
    output,
    edits,
    run: ({ id }, context) =>
      change(id, 'Took over', { ownerId: context.caller.id, roleLimit: null }, context),
  });

  const remove = defineDeletion({
    name: `delete${Kind}`,
    summary: `Delete a ${noun} and its history. Its runs are kept`,
    permission: 'configure',
    input: byId,
    async run({ id }, { write }) {
      await write(id, `Deleted ${titleOf(await findAutomation(kind, id))}`, async (transaction) => {
        await lockAutomation(transaction, id);
        await transaction.automation.deleteMany({ where: { id } });
      });
    },
  });

  return { toView, edits, change, list, get, history, run, setStatus, takeOver, remove };
}
