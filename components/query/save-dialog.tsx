'use client';

import { type ReactNode, useState } from 'react';
import { addAppQuery, addQuery, saveAppQuery, saveQuery } from '@/app/actions/apps';
import { nodeNames, sameName } from '@/lib/core/apps/definition';
import { NameDialog } from '../apps/name-dialog';
import { choicesOf, Group, Ticks } from '../ui/fields';
import type { Seen } from '../ui/use-save';
import type { SavedEntry, Target } from './target';

interface Props {
  target: Target;
  saved: SavedEntry | undefined;
  sql: string;
  onClose: () => void;
  onSaved: (saved: { id: string } & Seen) => void;
}

export function SaveDialog({ target: { app, connectionId }, saved, sql, ...rest }: Props): ReactNode {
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
            ? saveQuery({ id: saved?.id, ...seen, connectionId, sql })
            : addQuery({ connectionId, name, sql })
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
          ? saveAppQuery({ id: saved?.id, ...seen, sql, inputTables })
          : addAppQuery({ appId: app.id, technicalId, sql, inputTables })
      }
    >
      <Group title="Input tables, drawn as arrows in the overview" className="grid-cols-2">
        <Ticks choices={choicesOf(others)} value={inputTables} onChange={setInputTables} />
      </Group>
    </NameDialog>
  );
}
