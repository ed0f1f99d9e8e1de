'use client';

import type { ReactNode } from 'react';
import { savePolicy } from '@/app/actions/connections';
import type { InheritedRule } from '@/lib/core/access/policy';
import { roleLabels } from '@/lib/core/access/roles';
import { confirmation } from '../ui/confirm-dialog';
import { DialogButton, type DialogOf } from '../ui/dialog-button';
import { Link } from '../ui/link';
import { Section } from '../ui/section';

export function InheritedRules({ rules }: { rules: InheritedRule[] }): ReactNode {
  const lifting = ({ connectionId, connectionName }: InheritedRule): DialogOf =>
    confirmation({
      title: `Remove the policy of ${connectionName}?`,
      text: 'That connection has been deleted. What only its rules withhold is then shown to every role, in stored runs too.',
      label: 'Remove',
      action: () => savePolicy({ id: connectionId }),
    });
  if (rules.length === 0) return null;
  return (
    <div className="mt-4 max-w-4xl">
      <Section
        title="Rules of other connections"
        description="These hold here too, because this connection reaches the same table or a copy of the column."
      >
        <ul className="grid gap-1">
          {rules.map((rule, index) => (
            <li key={index} className="flex min-h-8 items-center gap-4">
              <span className="flex-1 font-mono text-xs wrap-anywhere">
                {[rule.table, rule.column].filter(Boolean).join('.')}
              </span>
              <span className="text-soft">
                {rule.column === null ? 'Denied to' : 'Masked for'}{' '}
                {rule.roles.map((role) => roleLabels[role]).join(', ')}
              </span>
              {rule.deleted ? (
                <DialogButton dialog={lifting(rule)}>Remove the policy of {rule.connectionName}</DialogButton>
              ) : (
                <Link href={`/connections/${rule.connectionId}/policy`} className="link">
                  {rule.connectionName}
                </Link>
              )}
            </li>
          ))}
        </ul>
      </Section>
    </div>
  );
}
