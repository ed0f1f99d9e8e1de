import type { ColumnMapping } from '@/lib/core/entity/definition';
import { defaultOptions, type QueryOptions, type RunOptions } from '@/lib/core/run/options';
import type { RunSummary } from '@/lib/core/run/summary';
import type { EntityColumns, EntityView } from '@/lib/core/views';
import { optionFields, optionNames, type Tab } from './option-fields';

/** An option that one control sets. */
export type PlainOption = Exclude<keyof RunOptions, 'epochUnits'>;

/** A number stays the text that was typed until the run starts. */
export type OptionDrafts = Record<PlainOption, string | number | boolean | null> &
  Pick<RunOptions, 'epochUnits'>;

export interface RunDraft {
  options: OptionDrafts;
  sql: Record<keyof QueryOptions, string>;
  /** Null is the entity's key. */
  key: string[] | null;
  mapping: ColumnMapping;
  /** The columns to compare; null is all. */
  columns: string[] | null;
}

export function blankDraft(entity: EntityView): RunDraft {
  const sql = { whereConditionSource: '', whereConditionTarget: '', orderBySource: '', orderByTarget: '' };
  return { options: defaultOptions, sql, key: null, mapping: entity.columnMapping, columns: null };
}

export function draftOfRun(entity: EntityView, run: RunSummary): RunDraft {
  const given = Object.entries(run.queryOptions).filter(([, text]) => text);
  const key =
    run.comparisonKey.length === 0 || run.comparisonKey.join() === entity.key.join()
      ? null
      : run.comparisonKey;
  return {
    options: run.options,
    sql: { ...blankDraft(entity).sql, ...Object.fromEntries(given) },
    key,
    mapping: run.columnMapping,
    columns: run.columns,
  };
}

/** Text that is no number is sent as it is, so that the server's message names the field. */
function valueOf(name: keyof RunOptions, typed: OptionDrafts[keyof RunOptions]): unknown {
  if (typeof typed !== 'string' || optionFields[name].choices) return typed;
  if (typed.trim() === '') return defaultOptions[name];
  return Number.isFinite(Number(typed)) ? Number(typed) : typed;
}

export function changedOptions(options: OptionDrafts): (keyof RunOptions)[] {
  return optionNames.filter((name) => valueOf(name, options[name]) !== defaultOptions[name]);
}

export function toRequest(
  entity: EntityView,
  { options, sql, key, mapping, columns }: RunDraft,
  described: EntityColumns | undefined,
): object {
  // The run's mapping is laid over the entity's, so an entry that was taken away is sent as its pair by name.
  const restored = (described?.pairs ?? []).filter(
    ({ source }) => Object.hasOwn(entity.columnMapping, source) && !Object.hasOwn(mapping, source),
  );
  const taken = new Set(Object.values(mapping));
  return {
    pipelineId: entity.pipelineId,
    entityId: entity.id,
    comparisonKey: key,
    columns,
    columnMapping: {
      ...Object.fromEntries(
        restored
          .filter(({ target }) => target !== null && !taken.has(target))
          .map(({ source, target }) => [source, target]),
      ),
      ...mapping,
    },
    options: Object.fromEntries(changedOptions(options).map((name) => [name, valueOf(name, options[name])])),
    queryOptions: Object.fromEntries(Object.entries(sql).filter(([, text]) => text.trim())),
  };
}

export function countChanges(entity: EntityView, draft: RunDraft, tab: Tab): number {
  const others = {
    general: Object.values(draft.sql).map((text) => text.trim() !== ''),
    columns: [
      draft.key !== null,
      draft.columns !== null,
      JSON.stringify(draft.mapping) !== JSON.stringify(entity.columnMapping),
    ],
    matching: [],
  };
  return (
    changedOptions(draft.options).filter((name) => optionFields[name].tab === tab).length +
    others[tab].filter(Boolean).length
  );
}

/** The tab that shows a field's error; undefined when none has such a field. */
export function tabOfField(field: string): Tab | undefined {
  if (field.startsWith('queryOptions.')) return 'general';
  const name = optionNames.find((option) => field === `options.${option}`);
  return name && optionFields[name].tab;
}
