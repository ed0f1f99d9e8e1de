'use client';

import clsx from 'clsx';
import { Play } from 'lucide-react';
import type { ReactNode } from 'react';
import { permissionFor, type TaskAction } from '@/lib/core/scheduler/action';
import type { AutomationView } from '@/lib/core/scheduler/views';
import { Button } from '../ui/button';
import { Tick } from '../ui/fields';
import { Menu, type MenuItem } from '../ui/menu';
import { Badge } from '../ui/note';
import { Time } from '../ui/time';
import { StatusWord } from './status-word';
import { describeAction, type Targets } from './targets';

function LastResult({
  running,
  last_run,
  last_error_message,
  last_warning_message,
}: AutomationView): ReactNode {
  if (running) return <StatusWord status="running" />;
  if (!last_run) return <span className="text-soft">Never fired</span>;
  return (
    <>
      <StatusWord status={last_error_message ? 'failed' : last_warning_message ? 'partly' : 'completed'} />
      <span className="text-xs text-soft">
        <Time value={last_run} />
      </span>
    </>
  );
}

interface Props {
  item: AutomationView;
  actions: TaskAction[];
  when: ReactNode;
  targets: Targets;
  selected: boolean;
  menu: (MenuItem | false)[];
  onSelect: () => void;
  /** These two are absent for a role that may not. */
  onRun?: () => void;
  onEnable?: (enabled: boolean) => void;
}

export function AutomationRow({
  item,
  actions,
  when,
  targets,
  selected,
  menu,
  onSelect,
  onRun,
  onEnable,
}: Props): ReactNode {
  const [first, ...more] = actions;
  return (
    <tr className={clsx(selected && 'bg-accent-tint')}>
      <td>
        <Tick
          bare
          role="switch"
          label={`${item.name} is enabled`}
          checked={item.enabled}
          disabled={!onEnable}
          onChange={(on) => onEnable?.(on)}
        />
      </td>
      <td className="wrap-anywhere">
        <button
          type="button"
          aria-current={selected}
          onClick={onSelect}
          className="link text-left font-medium"
        >
          {item.name}
        </button>{' '}
        {!item.enabled && <Badge>Disabled</Badge>}{' '}
        {!item.acting_role && <Badge warning>No active owner</Badge>}
      </td>
      <td className="wrap-anywhere">{when}</td>
      <td className="wrap-anywhere">
        {first && describeAction(first, targets)}
        {more.length > 0 && <span className="text-soft">, then {more.length} more</span>}{' '}
        {permissionFor(actions) === 'reconcile' && <Badge warning>Reconciles</Badge>}
      </td>
      <td>
        <LastResult {...item} />
      </td>
      <td>
        <div className="flex justify-end gap-1">
          {onRun && (
            <Button icon={Play} disabled={item.running} onClick={onRun}>
              Run now
            </Button>
          )}
          <Menu label={`Actions for ${item.name}`} items={menu} />
        </div>
      </td>
    </tr>
  );
}
