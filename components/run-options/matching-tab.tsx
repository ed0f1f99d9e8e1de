'use client';

import type { ReactNode } from 'react';
import type { EntityView } from '@/lib/core/views';
import { Group } from '../ui/fields';
import { OptionControl, type TabProps } from './option-control';

export function MatchingTab({ entity, ...tab }: TabProps & { entity: EntityView }): ReactNode {
  const noFunctions =
    Object.keys(entity.fieldFunctions).length === 0 && 'This entity has no field functions.';
  return (
    <>
      <Group title="Values" className="grid-cols-2">
        <OptionControl name="comparisonProfile" {...tab} />
        <OptionControl name="nullEqualsEmptyString" {...tab} />
        <OptionControl name="floatRelativeTolerance" {...tab} />
        <OptionControl name="floatAbsoluteTolerance" {...tab} />
        <OptionControl name="temporalPrecision" {...tab} />
        <OptionControl name="nullKeyMode" {...tab} />
        <OptionControl name="tolerateTimezoneShift" {...tab} />
      </Group>
      <Group title="While the pipeline is running" className="grid-cols-2">
        <OptionControl name="reverifyDifferences" {...tab} />
        <OptionControl name="settleSeconds" {...tab} />
      </Group>
      <Group title="What the pipeline does" className="grid-cols-2">
        <OptionControl
          name="applyEntityFilter"
          idle={!entity.filter && 'This entity has no filter.'}
          {...tab}
        />
        <OptionControl name="applyFieldFunctions" idle={noFunctions} {...tab} />
        {!noFunctions && <OptionControl name="unpredictableColumns" {...tab} />}
      </Group>
    </>
  );
}
