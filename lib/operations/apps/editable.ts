import type { Definition } from '../../core/apps/definition';
import type { Versioned } from '../../core/version';
import type { App } from '../../store/client';
import { type Editable, versionOf } from '../edits/editable';

export function lockOf(appId: string): string {
  return `app ${appId}`;
}

/** Its parts each have a version of their own. */
export function editableApp({ id, name }: App): Editable {
  return { key: id, lock: lockOf(id), fields: { name } };
}

export function editablePart({ id, ...fields }: { id: string }): Editable {
  return { key: id, fields, quoting: /^(?:sql|message)$|(?:^|\.)parameter$/ };
}

export function versioned<T extends { id: string }>(part: T): Versioned<T> {
  return { ...part, version: versionOf(editablePart(part)) };
}

/** The parts that were there before and are now different, as those that follow a renamed node are. */
export function changedParts(before: Definition, after: Definition): string[] {
  const partsOf = ({ datasets, rules, queries, pages }: Definition): { id: string }[] => [
    ...datasets,
    ...rules,
    ...queries,
    ...pages,
  ];
  const earlier = new Map(partsOf(before).map((part) => [part.id, JSON.stringify(part)]));
  return partsOf(after)
    .filter((part) => earlier.has(part.id) && earlier.get(part.id) !== JSON.stringify(part))
    .map(({ id }) => id);
}
