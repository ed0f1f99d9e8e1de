'use client';

import { History, Play, Settings2, Trash2 } from 'lucide-react';
import Link from 'next/link';
import type { ReactNode } from 'react';
import type { EntityView } from '@/lib/core/views';
import { entityLink, validatorLink } from '../links';
import { Menu } from '../ui/menu';
import { Badge } from '../ui/note';
import { LastRun } from './last-run';

export function EntityTable({
  entities,
  mayRun,
  onRemove,
}: {
  entities: EntityView[];
  mayRun: boolean;
  onRemove?: (entity: EntityView) => void;
}): ReactNode {
  return (
    <div className="card">
      <table className="data-table table-fixed">
        <thead>
          <tr>
            <th className="w-[21%]">Source table</th>
            <th className="w-[17%]">Target table</th>
            <th className="w-[17%]">Key</th>
            <th>Last run</th>
            <th className="w-14">
              <span className="sr-only">Actions</span>
            </th>
          </tr>
        </thead>
        <tbody>
          {entities.map((entity) => (
            <tr key={entity.id}>
              <td className="truncate font-mono text-xs">
                <Link href={entityLink(entity)} prefetch={false} className="font-medium hover:underline">
                  {entity.sourceTable}
                </Link>{' '}
                {entity.filter && <Badge>Filter</Badge>}{' '}
                {Object.keys(entity.fieldFunctions).length > 0 && <Badge>Functions</Badge>}
              </td>
              <td className="truncate font-mono text-xs">
                {entity.targetTable ?? <Badge>Paired by name</Badge>}
              </td>
              <td className="truncate font-mono text-xs text-soft">
                {entity.key.join(', ') || <Badge warning>No primary key</Badge>}
              </td>
              <td>
                <Link href={validatorLink(entity)} prefetch={false} className="block hover:underline">
                  <LastRun run={entity.lastRun} />
                </Link>
              </td>
              <td>
                <Menu
                  label={`Actions for ${entity.sourceTable}`}
                  items={[
                    {
                      label: mayRun ? 'Validate' : 'Run history',
                      icon: mayRun ? Play : History,
                      href: validatorLink(entity),
                    },
                    { label: 'Key, mapping and filter', icon: Settings2, href: entityLink(entity) },
                    onRemove !== undefined && {
                      label: 'Delete',
                      icon: Trash2,
                      danger: true,
                      onSelect: () => onRemove(entity),
                    },
                  ]}
                />
              </td>
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
