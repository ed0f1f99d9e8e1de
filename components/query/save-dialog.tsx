'use client';

import { type ReactNode, useState } from 'react';
import { nodeNames, sameName } from '@/lib/core/apps/definition';
import type { Action } from '@/lib/core/views';
import { NameDialog } from '../apps/name-dialog';
import { Group, Tick } from '../ui/fields';
import type { Seen } from '../ui/use-save';
import type { SavedEntry, Target } from './target';

export type QueryActions = Record<
  'addQuery' | 'saveQuery' | 'removeQuery' | 'addAppQuery' | 'saveAppQuery' | 'removeAppQuery',
  Action<object, { id: string } & Seen>
>;

interface Props {
  target: Target;
  saved: SavedEntry | undefined;
  sql: string;
  actions: QueryActions;
  onClose: () => void;
  onSaved: (saved: { id: string } & Seen) => void;
}

export function SaveDialog({
  target: { app, connectionId },
  saved,
  sql,
  actions,
  ...rest
}: Props): ReactNode {
  const others = app ? nodeNames(app).filter((name) => name !== saved?.name) : [];
  const named = saved?.inputTables ?? sql.match(/(?<=\b(?:from|join)\s+["`]?)\w+/gi) ?? [];
  const [inputTables, setInputTables] = useState(
    others.filter((name) => named.some((own) => sameName(own, name))),
  );
  const common = { ...rest, title: 'Save query', initial: saved?.name, saved };
  // Under another name it is another query, and the open one stays as it is.
  const isOpen = (name: string): boolean => name.trim() === saved?.name;
  const copies = saved ? ` Under another name, "${saved.name}" stays as it is.` : '';
  if (!app) {
    return (
      <NameDialog
        {...common}
        description={`It is saved on the connection, for everyone who may use Query Studio.${copies}`}
        field="name"
        save={(name, seen) =>
          isOpen(name)
            ? actions.saveQuery({ id: saved?.id, ...seen, connectionId, sql })
            : actions.addQuery({ connectionId, name, sql })
        }
      />
    );
  }
  return (
    <NameDialog
      {...common}
      description={`It becomes a node of ${app.name}, which other queries and widgets can read.${copies}`}
      field="technicalId"
      save={(technicalId, seen) =>
        isOpen(technicalId)
          ? actions.saveAppQuery({ id: saved?.id, ...seen, sql, inputTables })
          : actions.addAppQuery({ appId: app.id, technicalId, sql, inputTables })
      }
    >
      <Group title="Input tables, drawn as arrows in the overview" className="grid-cols-2">
        {others.map((name) => (
          <Tick
            key={name}
            label={name}
            checked={inputTables.includes(name)}
            onChange={(on) =>
              setInputTables(on ? [...inputTables, name] : inputTables.filter((other) => other !== name))
            }
          />
        ))}
      </Group>
    </NameDialog>
  );
}
