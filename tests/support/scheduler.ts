import { createDatabase, series } from './databases';
import { type Api, until } from './site';

export const NEVER = '0 3 1 1 *';
export const QUICK_POLLS = { SCHEDULER_VALIDATION_POLL_SECONDS: '0.1' };

/** A pipeline with an entity for each table. Each has rows 1 to 5 on both sides, and then its statements run on the target. */
export async function addTables(api: Api, tables: Record<string, string[]>, name = 'Shop') {
  const statements = Object.keys(tables).flatMap((table) => [
    `CREATE TABLE ${table} (id int PRIMARY KEY, v int)`,
    `INSERT INTO ${table} ${series('postgresql', 5, 'n, n')}`,
  ]);
  const source = await createDatabase('postgresql', statements);
  const target = await createDatabase('postgresql', [...statements, ...Object.values(tables).flat()]);
  const pipeline = await api.addPipeline(source, target, name);
  const ids: Record<string, string> = {};
  for (const table of Object.keys(tables))
    ids[table] = (await api.addEntity(pipeline, { sourceTable: table })).entityId;
  return {
    source,
    target,
    pipeline,
    ids,
    action: (names: string[], more = {}) => ({
      task_type: 'entity_validate',
      pipeline_id: pipeline.id,
      entity_ids: names.map((table) => ids[table]),
      ...more,
    }),
    runsOf: async (table: string, through = api) =>
      (await through.ok('GET', `/data-comparison/runs?entityId=${ids[table]}`)).items,
  };
}

/** One row only in the source, two only in the target, and three that differ. */
export function damage(table: string) {
  return [
    `DELETE FROM ${table} WHERE id = 1`,
    `INSERT INTO ${table} VALUES (6, 6), (7, 7)`,
    `UPDATE ${table} SET v = -v WHERE id IN (2, 3, 4)`,
  ];
}

export function reportOnlyText(entityId: string) {
  return `Validation of entity ${entityId} found 6 difference(s): 1 only in source, 2 only in target, 3 mismatching rows, 0 schema differences. Reconciliation is disabled for this job.`;
}

export function addJob(api: Api, fields: object) {
  return api.ok('POST', '/api/jobs', { name: 'Nightly', cron_expression: NEVER, ...fields });
}

/** A job for one second, a little ahead. If that second passes before it is saved, it aims further. */
export async function addOneOff(api: Api, action: object, seconds = 2) {
  const due = new Date(Date.now() + seconds * 1000);
  const fields = [due.getUTCSeconds(), due.getUTCMinutes(), due.getUTCHours(), due.getUTCDate()];
  const cron_expression = `${fields.join(' ')} ${due.getUTCMonth() + 1} *`;
  const job = await addJob(api, { ...action, cron_expression });
  if (Date.parse(job.next_run) <= due.getTime()) return job;
  await api.ok('DELETE', `/api/jobs/${job.id}`);
  return addOneOff(api, action, seconds * 2);
}

export function runJob(api: Api, { id }) {
  return api.ok('POST', `/api/jobs/${id}/run`, { wait: true });
}

/** Oldest first. */
export async function firingsOf(api: Api, { id }, route = 'jobs') {
  return (await api.ok('GET', `/api/${route}/${id}/history`)).items.reverse();
}

export function firingsWhen(api: Api, automation, reached: (firings) => boolean, route = 'jobs') {
  return until('some firings', () =>
    firingsOf(api, automation, route).then((firings) => reached(firings) && firings),
  );
}

export function statusesOf(firing) {
  return firing.steps.map(({ items }) => items.map(({ status }) => status).join());
}
