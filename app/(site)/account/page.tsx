import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { Note } from '@/components/ui/note';
import { PageHeader } from '@/components/ui/page-header';
import { Section } from '@/components/ui/section';
import { PasswordForm } from '@/components/users/password-form';
import { TokenList } from '@/components/users/token-list';
import { roleLabels } from '@/lib/core/access/roles';
import { getMe } from '@/lib/operations/users/read';
import { pageCaller } from '@/lib/transport/page';

export const metadata: Metadata = { title: 'Account' };

export default async function AccountPage(): Promise<ReactNode> {
  const { id, email, role, hasPassword } = await getMe(await pageCaller('/account'), {});
  return (
    <div className="max-w-2xl">
      <PageHeader title="Account" description={`${email} · ${roleLabels[role]}`} />
      <div className="grid gap-4">
        {hasPassword ? (
          <Section title="Password" description="Changing it signs you out everywhere else.">
            <PasswordForm />
          </Section>
        ) : (
          <Note kind="info">
            You use single sign-on, so your password and your role are managed at the identity provider.
          </Note>
        )}
        <Section
          title="API tokens"
          description="A token acts with your role. /api/openapi.json describes the routes."
        >
          <TokenList userId={id} />
        </Section>
      </div>
    </div>
  );
}
