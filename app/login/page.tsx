import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { SignInForm } from '@/components/shell/sign-in-form';
import { isSsoRefusal, ssoRefusals } from '@/lib/core/access/sso-refusals';
import type { Visit } from '@/lib/transport/page';
import { offersSingleSignOn } from '@/lib/transport/sign-in/oidc';
import { enter, enterByProvider } from '../actions/sign-in';

export const metadata: Metadata = { title: 'Sign in' };

export default async function LoginPage({ searchParams }: Visit): Promise<ReactNode> {
  const { next = '/', sso } = await searchParams;
  const refusal = isSsoRefusal(sso) ? ssoRefusals[sso] : undefined;
  return (
    <SignInForm
      next={String(next)}
      signIn={enter}
      provider={offersSingleSignOn() ? { signIn: enterByProvider, refusal } : undefined}
    />
  );
}
