import type { ReactNode } from 'react';
import { describeOption, optionFields, optionNames } from '@/lib/core/run/option-fields';
import { type Holder, holderLabels, holders, type Layers } from './use-saved-options';

interface Props {
  layers: Layers;
  /** Absent for a role that may not edit them. */
  onClear?: (holder: Holder) => void;
}

/** What every run starts from. It is announced, as the sign that a save has landed. */
export function SavedList({ layers, onClear }: Props): ReactNode {
  return (
    <div role="status" aria-label="Saved options" className="text-xs">
      {holders.map((holder) => {
        const names = optionNames.filter((name) => name in layers[holder]);
        return (
          names.length > 0 && (
            <p key={holder} className="flex items-baseline gap-2 border-t bg-sunken px-5 py-1.5">
              <span className="shrink-0 font-medium">Saved for {holderLabels[holder]}</span>{' '}
              <span className="min-w-0 flex-1 wrap-anywhere text-soft">
                {names
                  .map(
                    (name) =>
                      `${optionFields[name].label}: ${describeOption(name, layers[holder][name])}${holder === 'pipeline' && name in layers.entity ? " (this entity's wins)" : ''}`,
                  )
                  .join(' · ')}
              </span>{' '}
              {onClear && (
                <button
                  type="button"
                  aria-label={`Clear the options of ${holderLabels[holder]}`}
                  className="link"
                  onClick={() => onClear(holder)}
                >
                  Clear
                </button>
              )}
            </p>
          )
        );
      })}
    </div>
  );
}
