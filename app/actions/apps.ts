'use server';

import { createApp, deleteApp, discardAppDraft, openAppDraft, updateApp } from '@/lib/operations/apps/write';
import { createDataset, datasets, updateDataset } from '@/lib/operations/datasets/write';
import { createAppPage, pages, updateAppPage } from '@/lib/operations/pages/pages';
import { appQueries, createAppQuery, updateAppQuery } from '@/lib/operations/queries/app-queries';
import { createSavedQuery, deleteSavedQuery, updateSavedQuery } from '@/lib/operations/queries/saved-queries';
import { createRule, deleteRule, updateRule } from '@/lib/operations/rules/write';
import { appRuns, appVersions } from '@/lib/operations/snapshots/history';
import { publishApp, runApp } from '@/lib/operations/snapshots/take';
import { act, type Acted } from '@/lib/transport/action';

export async function addApp(input: unknown): Acted<typeof createApp> {
  return act(createApp, input);
}

export async function renameApp(input: unknown): Acted<typeof updateApp> {
  return act(updateApp, input);
}

export async function removeApp(input: unknown): Acted<typeof deleteApp> {
  return act(deleteApp, input);
}

export async function openDraft(input: unknown): Acted<typeof openAppDraft> {
  return act(openAppDraft, input);
}

export async function discardDraft(input: unknown): Acted<typeof discardAppDraft> {
  return act(discardAppDraft, input);
}

export async function run(input: unknown): Acted<typeof runApp> {
  return act(runApp, input);
}

export async function publish(input: unknown): Acted<typeof publishApp> {
  return act(publishApp, input);
}

export async function removeRun(input: unknown): Acted<typeof appRuns.remove> {
  return act(appRuns.remove, input);
}

export async function removeVersion(input: unknown): Acted<typeof appVersions.remove> {
  return act(appVersions.remove, input);
}

export async function addDataset(input: unknown): Acted<typeof createDataset> {
  return act(createDataset, input);
}

export async function saveDataset(input: unknown): Acted<typeof updateDataset> {
  return act(updateDataset, input);
}

export async function removeDataset(input: unknown): Acted<typeof datasets.remove> {
  return act(datasets.remove, input);
}

export async function addRule(input: unknown): Acted<typeof createRule> {
  return act(createRule, input);
}

export async function saveRule(input: unknown): Acted<typeof updateRule> {
  return act(updateRule, input);
}

export async function removeRule(input: unknown): Acted<typeof deleteRule> {
  return act(deleteRule, input);
}

export async function addPage(input: unknown): Acted<typeof createAppPage> {
  return act(createAppPage, input);
}

export async function savePage(input: unknown): Acted<typeof updateAppPage> {
  return act(updateAppPage, input);
}

export async function removePage(input: unknown): Acted<typeof pages.remove> {
  return act(pages.remove, input);
}

export async function addAppQuery(input: unknown): Acted<typeof createAppQuery> {
  return act(createAppQuery, input);
}

export async function saveAppQuery(input: unknown): Acted<typeof updateAppQuery> {
  return act(updateAppQuery, input);
}

export async function removeAppQuery(input: unknown): Acted<typeof appQueries.remove> {
  return act(appQueries.remove, input);
}

export async function addQuery(input: unknown): Acted<typeof createSavedQuery> {
  return act(createSavedQuery, input);
}

export async function saveQuery(input: unknown): Acted<typeof updateSavedQuery> {
  return act(updateSavedQuery, input);
}

export async function removeQuery(input: unknown): Acted<typeof deleteSavedQuery> {
  return act(deleteSavedQuery, input);
}
