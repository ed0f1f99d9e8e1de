import { z } from 'zod';
import { permissionFor, type Step, validateFields } from '../../core/scheduler/action';
import { countOf } from '../../core/wording';
import { waits } from '../../store/settings';
import { idSchema } from '../inputs';
import { defineOperation } from '../operation';
import { findPipeline } from '../pipelines/pipeline';
import { refuseFaults } from './faults';
import { awaitFiring, planSteps, queueFiring } from './firing';
import { taskOf } from './tasks';

const SPARE_SECONDS = 30;

export const validatePipeline = defineOperation({
  name: 'validatePipeline',
  summary: "Validate some of a pipeline's entities in order, and wait. Reconciling takes the MANAGER role",
  permission: 'run',
  input: z.strictObject(validateFields).omit({ pipeline_id: true }).extend({ id: idSchema }),
  output: z.object({ success: z.boolean(), message: z.string() }),
  async run({ id, ...fields }, context) {
    const action: Step = { task_type: 'entity_validate', pipeline_id: id, ...fields, execution_mode: 'sync' };
    context.require(permissionFor([action]));
    const { name } = await findPipeline(id);
    refuseFaults(await taskOf(action).check(action));

    const count = fields.entity_ids.length;
    const each = waits().timeoutSeconds + (fields.validation_reconcile ? fields.settle_seconds : 0);
    const [steps, seconds] = [await planSteps([action]), each * count + SPARE_SECONDS];
    const firingId = await context.write(
      id,
      `Asked to validate ${countOf(count, 'entity', 'entities')} in "${name}"`,
      (transaction) => queueFiring(transaction, { steps }, { source: 'manual', caller: context.caller }),
    );
    const { status, message } = await awaitFiring(firingId, seconds);
    return { success: status === 'completed', message };
  },
});
