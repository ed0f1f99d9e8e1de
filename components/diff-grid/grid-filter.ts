import { type Recurrence, recurrences } from '@/lib/core/history/recurrence';
import { type DifferenceType, differenceTypes } from '@/lib/core/run/difference';

/** Which differences the grid shows. Each field has the same name in the address and in the REST route. */
export interface GridFilter {
  type?: DifferenceType;
  /** Text that the key holds. */
  key?: string;
  /** A cause, or a span of the key order. */
  group?: string;
  column?: string;
  recurrence?: Recurrence;
}

export type FilterChange = { [Name in keyof GridFilter]?: GridFilter[Name] | null };

export const NO_FILTER = {
  type: null,
  key: null,
  group: null,
  column: null,
  recurrence: null,
} satisfies FilterChange;

export function readFilter(address: Pick<URLSearchParams, 'get'>): GridFilter {
  return {
    type: differenceTypes.find((type) => type === address.get('type')),
    key: address.get('key') || undefined,
    group: address.get('group') || undefined,
    column: address.get('column') || undefined,
    recurrence: recurrences.find((recurrence) => recurrence === address.get('recurrence')),
  };
}

export function queryOf(filter: GridFilter): string {
  const given = Object.entries(filter).filter((entry): entry is [string, string] => entry[1] !== undefined);
  return new URLSearchParams(given).toString();
}

/** Whether it selects rows that the run's own counters cannot count. */
export function isNarrow({ key, group, column, recurrence }: GridFilter): boolean {
  return (key ?? group ?? column ?? recurrence) !== undefined;
}
