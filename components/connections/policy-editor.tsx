'use client';

import type { ReactNode } from 'react';
import { savePolicy } from '@/app/actions/connections';
import { type AccessPolicy, restrictableRoles } from '@/lib/core/access/policy';
import { roleLabels } from '@/lib/core/access/roles';
import type { Versioned } from '@/lib/core/version';
import type { ConnectionView } from '@/lib/core/views';
import { Button } from '../ui/button';
import { TextField, Ticks } from '../ui/fields';
import { Form } from '../ui/form';
import { Note } from '../ui/note';
import { PageHeader } from '../ui/page-header';
import { RowList } from '../ui/row-list';
import { Section } from '../ui/section';
import { useDraft } from '../ui/use-draft';
import { useSavedMark } from '../ui/use-leave-guard';
import { useSave } from '../ui/use-save';

type Roles = AccessPolicy['deniedTables'][number]['roles'];

const USUAL_ROLES: Roles = ['VIEWER', 'OPERATOR'];

type Rule = { table: string; column?: string; roles: Roles };

interface RulesProps<R> {
  noun: string;
  empty: string;
  blank: R;
  /** The label of each name that a rule holds, before the rule's number. */
  labels: [name: 'table' | 'column', label: string][];
  errorOf: (path: string) => string | undefined;
  value: R[];
  onChange: (rules: R[]) => void;
}

function Rules<R extends Rule>({ labels, errorOf, value, ...list }: RulesProps<R>): ReactNode {
  return (
    <RowList {...list} rows={value}>
      {(rule, change, index) => (
        <>
          {labels.map(([name, label]) => (
            <TextField
              key={name}
              bare
              mono
              label={`${label} ${index + 1}`}
              placeholder={name}
              className="flex-1"
              value={rule[name] ?? ''}
              onChange={(text) => change({ ...rule, [name]: text })}
              error={errorOf(`${index}.${name}`)}
            />
          ))}
          <div role="group" aria-label="Applies to" className="flex h-8 items-center gap-4 px-2">
            <Ticks
              choices={restrictableRoles.map((role) => [role, roleLabels[role]])}
              value={rule.roles}
              onChange={(roles) => change({ ...rule, roles })}
            />
          </div>
        </>
      )}
    </RowList>
  );
}

interface Props {
  connection: ConnectionView;
  policy: Versioned<AccessPolicy> & { builtInFunctions: string[] };
}

export function PolicyEditor({ connection, policy }: Props): ReactNode {
  const { values, bind } = useDraft({
    deniedTables: policy.deniedTables,
    maskedColumns: policy.maskedColumns,
    functions: policy.allowedFunctions.join(', '),
  });
  const [justSaved, markSaved] = useSavedMark(values);
  const { submit, busy, fields, message } = useSave(policy, savePolicy, markSaved, (field) =>
    /\.(?:table|column)$/.test(field),
  );
  const { functions, ...rules } = values;
  const input = { id: connection.id, ...rules, allowedFunctions: functions.split(/[\s,]+/).filter(Boolean) };
  return (
    <Form className="grid max-w-4xl gap-4" onSubmit={() => submit(input)}>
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
        description="Runs of them are refused, and so are subqueries that name them."
      >
        <Rules
          noun="table"
          empty="Every role may read every table."
          blank={{ table: '', roles: USUAL_ROLES }}
          labels={[['table', 'Denied table']]}
          errorOf={(path) => fields[`deniedTables.${path}`]}
          {...bind('deniedTables')}
        />
      </Section>
      <Section
        title="Masked columns"
        description="They are still compared, but their values are hidden and SQL text may not name them."
      >
        <Rules
          noun="column"
          empty="No column is masked."
          blank={{ table: '', column: '', roles: USUAL_ROLES }}
          labels={[
            ['table', 'Table of masked column'],
            ['column', 'Masked column'],
          ]}
          errorOf={(path) => fields[`maskedColumns.${path}`]}
          {...bind('maskedColumns')}
        />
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
    </Form>
  );
}
