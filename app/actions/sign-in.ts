'use server';

import { redirect } from 'next/navigation';
import { AuthError } from 'next-auth';
import { changePassword } from '@/lib/operations/users/change-password';
import { act, type Acted } from '@/lib/transport/action';
import { signIn, signOut } from '@/lib/transport/auth';

/** Returns what went wrong. On success it redirects, only ever within this site. */
export async function enter(_: string | null, form: FormData): Promise<string | null> {
  try {
    await signIn('credentials', {
      email: form.get('email'),
      password: form.get('password'),
      redirect: false,
    });
  } catch (error) {
    if (!(error instanceof AuthError)) throw error;
    return error.type === 'CredentialsSignin'
      ? 'The email or the password is wrong.'
      : 'Signing in failed. The log has the details.';
  }
  const next = form.get('next');
  redirect(typeof next === 'string' && /^\/[a-z][\w\-/?=&%.]*$/.test(next) ? next : '/');
}

export async function leave(): Promise<void> {
  await signOut({ redirect: false });
  redirect('/login');
}

/** A new password ends every sign-in, so this one is renewed with it. */
export async function savePassword(input: {
  currentPassword: string;
  newPassword: string;
}): Acted<typeof changePassword> {
  const result = await act(changePassword, input);
  if (result.ok)
    await signIn('credentials', { email: result.value.email, password: input.newPassword, redirect: false });
  return result;
}
