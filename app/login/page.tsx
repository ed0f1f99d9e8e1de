import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { SignInForm } from '@/components/shell/sign-in-form';
import { enter } from '../actions/sign-in';

export const metadata: Metadata = { title: 'Sign in' };

export default async function LoginPage({
  searchParams,
}: {
  searchParams: Promise<{ next?: string }>;
}): Promise<ReactNode> {
  return <SignInForm next={String((await searchParams).next ?? '/')} signIn={enter} />;
}
