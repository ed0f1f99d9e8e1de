import type { ReactNode } from 'react';
import { type EntityStatus, isRunning } from '@/lib/core/overview';
import { Badge } from '../ui/note';
import { StateIcon } from './state-icon';

export function LastVerdict({ entity }: { entity: EntityStatus }): ReactNode {
  return (
    <>
      <StateIcon state={entity.state} />
      <span className={entity.last ? 'truncate' : 'text-soft'} title={entity.last?.headline}>
        {entity.last?.headline ?? 'Not validated yet'}
      </span>
      {isRunning(entity) && <Badge>Validating…</Badge>}
    </>
  );
}
