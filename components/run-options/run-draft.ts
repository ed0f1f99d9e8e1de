import type { ColumnMapping } from '@/lib/core/entity/definition';
import { defaultOptions, type QueryOptions, type RunOptions } from '@/lib/core/run/options';
import { differingOptions, type GivenOptions, isJudging, sameSetting } from '@/lib/core/run/saved-options';
import type { RunSummary } from '@/lib/core/run/summary';
import { typedNumber } from '@/lib/core/typed-number';
import type { EntityColumns, EntityView } from '@/lib/core/views';
import { optionFields, optionNames, type Tab } from '@/lib/core/run/option-fields';

/** An option that one control sets. */
export type PlainOption = Exclude<keyof RunOptions, 'epochUnits'>;

/** A number stays the text that was typed until the run starts. */
export type OptionDrafts = Record<PlainOption, string | number | boolean | null> &
  Pick<RunOptions, 'epochUnits'>;

export interface RunDraft {
  /** Only those that the user has set. The others are left to the saved options. */
  options: Partial<OptionDrafts>;
  sql: Record<keyof QueryOptions, string>;
  /** Null is the entity's key. */
  key: string[] | null;
  mapping: ColumnMapping;
  /** The columns to compare; null is all. */
  columns: string[] | null;
}

export function blankDraft(entity: EntityView): RunDraft {
  const sql = { whereConditionSource: '', whereConditionTarget: '', orderBySource: '', orderByTarget: '' };
  return { options: {}, sql, key: null, mapping: entity.columnMapping, columns: null };
}

/** `saved` is what a run takes now, unless it is told otherwise. */
export function draftOfRun(entity: EntityView, run: RunSummary, saved: RunOptions): RunDraft {
  // A default in the run may be older than the saved option. Had a rule been saved since, the run would be outdated.
  const own = differingOptions(run.options, saved).filter(
    (name) => !sameSetting(run.options[name], defaultOptions[name]) || (isJudging(name) && !run.outdated),
  );
  const given = Object.entries(run.queryOptions).filter(([, text]) => text);
  const key =
    run.comparisonKey.length === 0 || run.comparisonKey.join() === entity.key.join()
      ? null
      : run.comparisonKey;
  return {
    options: Object.fromEntries(
      own.map((name) => [name, run.options[name] === undefined ? {} : run.options[name]]),
    ),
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
  return typedNumber(typed, optionFields[name]);
}

export function givenOptions(options: RunDraft['options']): GivenOptions {
  return Object.fromEntries(
    optionNames.filter((name) => name in options).map((name) => [name, valueOf(name, options[name])]),
  );
}

export function changedOptions(options: RunDraft['options'], saved: RunOptions): (keyof RunOptions)[] {
  return differingOptions({ ...saved, ...givenOptions(options) }, saved);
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
    options: givenOptions(options),
    queryOptions: Object.fromEntries(Object.entries(sql).filter(([, text]) => text.trim())),
  };
}

export function countChanges(entity: EntityView, draft: RunDraft, saved: RunOptions, tab: Tab): number {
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
    changedOptions(draft.options, saved).filter((name) => optionFields[name].tab === tab).length +
    others[tab].filter(Boolean).length
  );
}

/** The tab that shows a field's error; undefined when none has such a field. */
export function tabOfField(field: string): Tab | undefined {
  if (field.startsWith('queryOptions.')) return 'general';
  const name = optionNames.find((option) => field === `options.${option}`);
  return name && optionFields[name].tab;
}
