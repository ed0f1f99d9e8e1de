'use client';

import { type LucideIcon, Pencil, Plus, Trash2, UserCheck } from 'lucide-react';
import { useSearchParams } from 'next/navigation';
import { type ComponentType, type ReactNode, useState } from 'react';
import { may, type Role, roleLabels } from '@/lib/core/access/roles';
import { permissionFor, type TaskAction } from '@/lib/core/scheduler/action';
import { type AutomationKind, automationKinds, type AutomationView } from '@/lib/core/scheduler/views';
import type { Action, ActionResult, Page } from '@/lib/core/views';
import { Button } from '../ui/button';
import { ConfirmDialog } from '../ui/confirm-dialog';
import { LinkTabs } from '../ui/link-tabs';
import type { MenuItem } from '../ui/menu';
import { Note } from '../ui/note';
import { PageHeader } from '../ui/page-header';
import { EmptyState } from '../ui/states';
import { Table } from '../ui/table';
import { useAction } from '../ui/use-action';
import { useRead } from '../ui/use-read';
import { setAddress } from '../validator/use-runs';
import type { EditorProps } from './automation-dialog';
import { AutomationRow } from './automation-row';
import { FiringHistory } from './firing-history';
import type { Targets } from './targets';

const TABS = [
  [automationKinds.job.page, 'Schedules'],
  [automationKinds.trigger.page, 'Events'],
] as const;

const every = (page: Page<AutomationView> | undefined): number =>
  page?.items.some(({ running }) => running) ? 700 : 3000;

export interface PageProps<View> {
  initial: Page<View>;
  targets: Targets;
  user: { id: string; role: Role };
}

interface Props<View> extends PageProps<View> {
  actions: Record<'create' | 'update', Action<object, View>> &
    Record<'run' | 'setStatus' | 'takeOver' | 'remove', Action<object>>;
  kind: AutomationKind;
  title: string;
  description: string;
  icon: LucideIcon;
  Editor: ComponentType<EditorProps<View>>;
  actionsOf: (item: View) => TaskAction[];
  when: (item: View) => ReactNode;
  details: (item: View) => ReactNode;
  moreMenu?: (item: View) => MenuItem;
  onSaved?: (item: View) => void;
}

/** The list of jobs or of trigger flows, over the details and the history of the selected one. */
export function AutomationPage<View extends AutomationView>(props: Props<View>): ReactNode {
  const { kind, targets, user, actions, Editor } = props;
  const { noun, route } = automationKinds[kind];
  const { data = props.initial, error } = useRead<Page<View>>(`${route}?limit=5000`, { every });
  const [open, setOpen] = useState<
    { dialog: 'edit'; item?: View } | { dialog: 'run' | 'takeOver' | 'remove'; item: View }
  >();
  const named = useSearchParams().get(kind);
  const selected = data.items.find(({ id }) => id === named) ?? data.items[0];
  const select = ({ id }: View): void => setAddress({ [kind]: id });
  const close = (): void => setOpen(undefined);
  const direct = useAction((call: () => Promise<ActionResult<unknown>>) => call());
  const manages = may(user.role, 'configure');

  function run(item: View): void {
    select(item);
    if (permissionFor(props.actionsOf(item)) === 'reconcile') setOpen({ dialog: 'run', item });
    else direct.submit(() => actions.run({ id: item.id }), `run ${item.id}`);
  }
  const menuOf = (item: View): (MenuItem | false)[] => [
    { label: 'Edit', icon: Pencil, onSelect: () => setOpen({ dialog: 'edit', item }) },
    props.moreMenu?.(item) ?? false,
    (item.owner_id !== user.id || item.acting_role !== user.role) && {
      label: 'Take over',
      icon: UserCheck,
      onSelect: () => setOpen({ dialog: 'takeOver', item }),
    },
    { label: 'Delete', icon: Trash2, danger: true, onSelect: () => setOpen({ dialog: 'remove', item }) },
  ];
  const confirmations = {
    run: ['Run', 'It reconciles: it inserts, updates and deletes rows of the target.'],
    takeOver: ['Take over', 'From now on it acts in your name, with your role.'],
    remove: [
      'Delete',
      'Its history goes with it, and a firing in progress starts nothing more. Its runs are kept.',
    ],
  } as const;

  return (
    <>
      <LinkTabs label="Scheduler" tabs={TABS} />
      <PageHeader title={props.title} description={props.description}>
        {manages && (
          <Button look="primary" icon={Plus} onClick={() => setOpen({ dialog: 'edit' })}>
            Add {noun}
          </Button>
        )}
      </PageHeader>
      <Note kind="error" className="mb-3">
        {direct.message ?? error?.message}
      </Note>
      {!selected ? (
        <EmptyState icon={props.icon} title={`No ${noun}s yet`}>
          {manages
            ? 'Add one, and validation runs without you. A failure shows here and under the bell.'
            : 'A Manager can add them.'}
        </EmptyState>
      ) : (
        <>
          <div className="card mb-4">
            <Table
              aria-label={props.title}
              className="[&_td]:py-1.5"
              columns={{ On: 'w-10', Name: '', When: '', What: '', 'Last result': 'w-44' }}
              actions="w-0"
            >
              {data.items.map((item) => (
                <AutomationRow
                  key={item.id}
                  {...{ item, targets }}
                  actions={props.actionsOf(item)}
                  when={props.when(item)}
                  selected={item === selected}
                  menu={manages ? menuOf(item) : []}
                  onSelect={() => select(item)}
                  onRun={may(user.role, permissionFor(props.actionsOf(item))) ? () => run(item) : undefined}
                  onEnable={
                    manages
                      ? (enabled) =>
                          direct.submit(
                            () => actions.setStatus({ id: item.id, enabled }),
                            `switch ${item.id}`,
                          )
                      : undefined
                  }
                />
              ))}
            </Table>
          </div>
          <section key={selected.id} aria-labelledby="selected" className="card">
            <div className="space-y-2 p-3 wrap-anywhere">
              <div>
                <h2 id="selected" className="text-base font-semibold">
                  {selected.name}
                </h2>
                <p>{selected.description}</p>
                <p className="text-soft">
                  {selected.acting_role
                    ? `Acts as ${selected.owner_email}, in the ${roleLabels[selected.acting_role]} role.`
                    : 'Its owner is deleted or disabled, so every firing fails until a Manager takes it over.'}
                </p>
              </div>
              <div>{props.details(selected)}</div>
            </div>
            <FiringHistory kind={kind} of={selected} />
          </section>
        </>
      )}
      {open?.dialog === 'edit' && (
        <Editor
          saved={open.item}
          targets={targets}
          save={open.item ? actions.update : actions.create}
          onClose={close}
          onSaved={(item) => {
            select(item);
            close();
            props.onSaved?.(item);
          }}
        />
      )}
      {open && open.dialog !== 'edit' && (
        <ConfirmDialog
          title={`${confirmations[open.dialog][0]} ${open.item.name}?`}
          label={confirmations[open.dialog][0]}
          action={() => actions[open.dialog]({ id: open.item.id })}
          onClose={close}
        >
          {confirmations[open.dialog][1]}
        </ConfirmDialog>
      )}
    </>
  );
}
