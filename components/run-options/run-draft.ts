import type { ColumnMapping } from '@/lib/core/entity/definition';
import { mappingBeyond, overlaidMapping } from '@/lib/core/entity/overlay';
import { defaultOptions, type QueryOptions, type RunOptions } from '@/lib/core/run/options';
import { differingOptions, type GivenOptions, sameSetting } from '@/lib/core/run/saved-options';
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

/** The entity as it is now, under what the run's starter chose. Where both speak, the later wins. */
export function draftOfRun(
  entity: EntityView,
  { own, outdated, queryOptions, columns }: RunSummary,
): RunDraft {
  const given = Object.entries(queryOptions).filter(([, text]) => text);
  return {
    options: own.options,
    sql: { ...blankDraft(entity).sql, ...Object.fromEntries(given) },
    key: own.comparisonKey.length === 0 || (outdated && entity.key.length > 0) ? null : own.comparisonKey,
    mapping: outdated
      ? overlaidMapping(own.columnMapping, entity.columnMapping)
      : overlaidMapping(entity.columnMapping, own.columnMapping),
    columns,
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
      ...mappingBeyond(entity.columnMapping, mapping),
    },
    options: givenOptions(options),
    queryOptions: Object.fromEntries(Object.entries(sql).filter(([, text]) => text.trim())),
  };
}

export function countChanges(entity: EntityView, draft: RunDraft, saved: RunOptions, tab: Tab): number {
  const others = {
    general: Object.values(draft.sql).map((text) => text.trim() !== ''),
    columns: [draft.key !== null, draft.columns !== null, !sameSetting(draft.mapping, entity.columnMapping)],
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
