'use client';

import type { ReactNode } from 'react';
import { type AccessPolicy, restrictableRoles } from '@/lib/core/access/policy';
import { roleLabels } from '@/lib/core/access/roles';
import type { Versioned } from '@/lib/core/version';
import type { Action, ConnectionView } from '@/lib/core/views';
import { Button } from '../ui/button';
import { TextField, Tick } from '../ui/fields';
import { Note } from '../ui/note';
import { PageHeader } from '../ui/page-header';
import { RowList } from '../ui/row-list';
import { Section } from '../ui/section';
import { useDraft } from '../ui/use-draft';
import { useSavedMark } from '../ui/use-leave-guard';
import { useSave } from '../ui/use-save';

type Roles = AccessPolicy['deniedTables'][number]['roles'];

const USUAL_ROLES: Roles = ['VIEWER', 'OPERATOR'];

function RolePicker({
  roles,
  onChange,
}: {
  roles: Roles;
  onChange: (changes: { roles: Roles }) => void;
}): ReactNode {
  return (
    <div role="group" aria-label="Applies to" className="flex h-8 items-center gap-4 px-2">
      {restrictableRoles.map((role) => (
        <Tick
          key={role}
          label={roleLabels[role]}
          checked={roles.includes(role)}
          onChange={(on) =>
            onChange({ roles: on ? [...roles, role] : roles.filter((other) => other !== role) })
          }
        />
      ))}
    </div>
  );
}

interface Props {
  connection: ConnectionView;
  policy: Versioned<AccessPolicy> & { builtInFunctions: string[] };
  save: Action<object>;
}

export function PolicyEditor({ connection, policy, save }: Props): ReactNode {
  const { values, bind } = useDraft({
    deniedTables: policy.deniedTables,
    maskedColumns: policy.maskedColumns,
    functions: policy.allowedFunctions.join(', '),
  });
  const [justSaved, markSaved] = useSavedMark(values);
  const { submit, busy, fields, message } = useSave(policy, save, markSaved, (field) =>
    /\.(?:table|column)$/.test(field),
  );
  const { functions, ...rules } = values;
  return (
    <form
      className="grid max-w-4xl gap-4"
      onSubmit={(event) => {
        event.preventDefault();
        submit({ id: connection.id, ...rules, allowedFunctions: functions.split(/[\s,]+/).filter(Boolean) });
      }}
    >
      <PageHeader
        title="Data access policy"
        description={`What roles may not see of ${connection.name}, in new runs and in stored ones.`}
        trail={[['/connections', 'Connections']]}
      >
        <Button type="submit" look="primary" busy={busy}>
          Save policy
        </Button>
      </PageHeader>
      <Note kind="error">{message}</Note>
      <Note kind="success">{justSaved && 'Saved.'}</Note>
      <Section
        title="Tables that may not be read"
        description="Runs of them fail with PermissionDenied, and so do subqueries that name them."
      >
        <RowList
          noun="table"
          rows={values.deniedTables}
          onChange={bind('deniedTables').onChange}
          blank={{ table: '', roles: USUAL_ROLES }}
          empty="Every role may read every table."
        >
          {(rule, change, index) => (
            <>
              <TextField
                bare
                mono
                label={`Denied table ${index + 1}`}
                placeholder="table"
                className="flex-1"
                value={rule.table}
                onChange={(table) => change({ table })}
                error={fields[`deniedTables.${index}.table`]}
              />
              <RolePicker roles={rule.roles} onChange={change} />
            </>
          )}
        </RowList>
      </Section>
      <Section
        title="Masked columns"
        description="They are still compared, but their values are hidden and SQL text may not name them."
      >
        <RowList
          noun="column"
          rows={values.maskedColumns}
          onChange={bind('maskedColumns').onChange}
          blank={{ table: '', column: '', roles: USUAL_ROLES }}
          empty="No column is masked."
        >
          {(rule, change, index) => (
            <>
              <TextField
                bare
                mono
                label={`Table of masked column ${index + 1}`}
                placeholder="table"
                className="flex-1"
                value={rule.table}
                onChange={(table) => change({ table })}
                error={fields[`maskedColumns.${index}.table`]}
              />
              <TextField
                bare
                mono
                label={`Masked column ${index + 1}`}
                placeholder="column"
                className="flex-1"
                value={rule.column}
                onChange={(column) => change({ column })}
                error={fields[`maskedColumns.${index}.column`]}
              />
              <RolePicker roles={rule.roles} onChange={change} />
            </>
          )}
        </RowList>
      </Section>
      <Section
        title="Functions"
        description={`A restricted role's SQL text may call only these: ${policy.builtInFunctions.join(', ').toLowerCase()}.`}
      >
        <TextField
          mono
          label="More functions"
          hint="Separated by commas. List only functions that read no table."
          {...bind('functions')}
        />
      </Section>
      <Note kind="info">
        The database&apos;s own grants remain the real boundary. Give this connection&apos;s account no more
        than its users may see.
      </Note>
    </form>
  );
}
