import { randomUUID } from 'node:crypto';
import { may } from '../../core/access/roles';
import { limits } from '../../core/apps/limits';
import { snapshotSchema, type SnapshotView } from '../../core/apps/views';
import { isRowproofError } from '../../core/errors';
import { countOf, formatCount } from '../../core/wording';
import { withReader } from '../../engine/apps/app-reader';
import { type App, type AppSnapshot, storable, type Transaction } from '../../store/client';
import {
  definitionOf,
  findApp,
  inApp,
  lockApp,
  publishedEdition,
  restrictionsOn,
  sourceOf,
} from '../apps/app';
import { endAlerts, raiseAlert } from '../events/alerts';
import type { NewEvent } from '../events/raise';
import { defineOperation, starterOf } from '../operation';
import { keepResults } from './kept-results';
import { keepDataset } from './kept-rows';
import { type KeptDataset, type Part, type SnapshotKind, toSnapshotView } from './snapshot';

interface Taken {
  datasets: KeptDataset[];
  parts: Part[];
  errors: string[];
}

/** Reads with no policy, because the snapshot serves every role. A run goes on past a dataset that it cannot read. */
async function takeDatasets(app: App, kind: SnapshotKind): Promise<Taken> {
  const taken: Taken = { datasets: [], parts: [], errors: [] };
  for (const dataset of definitionOf(app).datasets) {
    try {
      const { kept, part } = await withReader(
        await sourceOf(app, 'SUPER_ADMIN'),
        limits.snapshotSeconds,
        (reader) => keepDataset(reader, dataset, limits.keptRows[kind]),
      );
      taken.datasets.push(kept);
      taken.parts.push(part);
      if (kept.failure !== null)
        taken.errors.push(`${dataset.technicalId} could not be checked. ${kept.failure}`);
    } catch (error) {
      if (kind === 'VERSION' || !isRowproofError(error)) throw error;
      taken.errors.push(`${dataset.technicalId} could not be read. ${error.message}`);
      if (['CONNECTION_FAILED', 'AUTHENTICATION_FAILED'].includes(error.code)) break;
    }
  }
  return taken;
}

async function storeSnapshot(
  transaction: Transaction,
  { id: appId, definition }: App,
  own: Pick<AppSnapshot, 'id' | 'createdBy'> & { kind: SnapshotKind },
  { datasets, parts, errors }: Taken,
): Promise<AppSnapshot> {
  const { _max } = await transaction.appSnapshot.aggregate({
    where: { appId, kind: own.kind },
    _max: { number: true },
  });
  const snapshot = await transaction.appSnapshot.create({
    data: {
      ...own,
      appId,
      number: (_max.number ?? 0) + 1,
      definition,
      summary: JSON.stringify(datasets),
      errorMessage: storable(errors.join(' ')) || null,
    },
  });
  for (const part of parts)
    await transaction.appSnapshotPart.create({
      data: { snapshotId: own.id, ...part },
      select: { name: true },
    });
  return snapshot;
}

/** Counts and names only, since an event reaches every role. */
async function announce(
  transaction: Transaction,
  app: App,
  { id, failingRows, datasets }: SnapshotView,
): Promise<void> {
  const failing = datasets.filter((dataset) => dataset.failingRows);
  const event: NewEvent = {
    type: 'gluesync.validation.rule-findings',
    source: `/apps/${app.id}`,
    subject: id,
    pipelineId: null,
    title: `${app.name}: ${countOf(failingRows, 'row fails', 'rows fail')} a rule`,
    message: failing
      .map(
        ({ technicalId, failingRows, total }) =>
          `${technicalId}: ${formatCount(failingRows ?? 0)} of ${countOf(total, 'row')}.`,
      )
      .join(' '),
    link: `/apps/${app.id}/history/${id}`,
    data: {
      appId: app.id,
      appName: app.name,
      runId: id,
      failingRows,
      datasets: failing.map(({ technicalId, failingRows, total }) => ({ technicalId, failingRows, total })),
    },
  };
  const says = failing.map(({ technicalId, failingRows }) => [technicalId, failingRows]);
  await raiseAlert(transaction, event, { topic: app.id }, { says });
}

export const runApp = defineOperation({
  name: 'runApp',
  summary:
    "Check all of an app's datasets, keep what is found, and notify of findings. Waits for the result. Only an author runs an open draft",
  permission: 'run',
  input: inApp,
  output: snapshotSchema,
  async run({ appId }, { caller, write }) {
    const draft = await findApp(appId);
    // Nobody is watching when a schedule fires, so half an edit must not reach it either.
    const isAuthor = may(caller.role, 'configure') && !caller.agent;
    const version = isAuthor ? undefined : (await publishedEdition(draft)).snapshot;
    const app = { ...draft, definition: version?.definition ?? draft.definition };
    const taken = await takeDatasets(app, 'RUN');
    const own = { id: randomUUID(), kind: 'RUN', createdBy: starterOf(caller) } as const;
    const run = await write(own.id, `Ran the app "${app.name}"`, async (transaction) => {
      await lockApp(transaction, appId);
      const snapshot = await storeSnapshot(transaction, app, own, taken);
      const view = toSnapshotView(snapshot, null);
      if (view.failingRows > 0) await announce(transaction, app, view);
      else await endAlerts(transaction, { topic: app.id });
      return snapshot;
    });
    return toSnapshotView(run, await restrictionsOn(app, caller.role));
  },
});

export const publishApp = defineOperation({
  name: 'publishApp',
  summary: "Freeze a version of an app: its rules, rows, findings and queries' results. Closes the draft",
  permission: 'configure',
  input: inApp,
  output: snapshotSchema,
  async run({ appId }, { caller, write }) {
    const app = await findApp(appId);
    const taken = await takeDatasets(app, 'VERSION');
    taken.parts.push(...(await keepResults(app, definitionOf(app))));
    const own = { id: randomUUID(), kind: 'VERSION', createdBy: starterOf(caller) } as const;
    const version = await write(own.id, `Published the app "${app.name}"`, async (transaction) => {
      // An edit made while the rows were being read is not in this version, and stays a draft.
      const draftOpen = (await lockApp(transaction, appId)).definition !== app.definition;
      await transaction.app.update({ where: { id: appId }, data: { draftOpen }, select: { id: true } });
      return storeSnapshot(transaction, app, own, taken);
    });
    return toSnapshotView(version, await restrictionsOn(app, caller.role));
  },
});
