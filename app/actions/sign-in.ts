'use server';

import { redirect } from 'next/navigation';
import { isRowproofError } from '@/lib/core/errors';
import type { ActionResult, UserView } from '@/lib/core/views';
import { currentSignIn } from '@/lib/operations/users/authenticate';
import { changePassword } from '@/lib/operations/users/change-password';
import { actionOf } from '@/lib/transport/action';
import { signOutHere } from '@/lib/transport/auth';
import { attempt } from '@/lib/transport/sign-in/attempt';
import { OIDC, refusalOf } from '@/lib/transport/sign-in/oidc';
import { markBrowser } from '@/lib/transport/sign-in/password';

/** Where to go after signing in: only ever within this site. */
function destination(form: FormData): string {
  const next = form.get('next');
  return typeof next === 'string' && /^\/[a-z][\w\-/?=&%.]*$/.test(next) ? next : '/';
}

/** Returns what went wrong, if anything. */
async function tryPassword(email: unknown, password: unknown): Promise<string | undefined> {
  const { failure } = await attempt(({ signIn }) =>
    signIn('credentials', { email, password, redirect: false }),
  );
  if (!failure) return undefined;
  if (isRowproofError(failure)) return failure.message;
  return (failure as { type?: string }).type === 'CredentialsSignin'
    ? 'The email or the password is wrong.'
    : 'Signing in failed. The log has the details.';
}

export async function enter(_: string | null, form: FormData): Promise<string | null> {
  return (await tryPassword(form.get('email'), form.get('password'))) ?? redirect(destination(form));
}

export async function enterByProvider(form: FormData): Promise<void> {
  const redirectTo = destination(form);
  const { result, failure } = await attempt<unknown>(({ signIn }) =>
    signIn(OIDC, { redirect: false, redirectTo }),
  );
  redirect(
    failure ? `/login?sso=${refusalOf(failure)}&next=${encodeURIComponent(redirectTo)}` : String(result),
  );
}

export async function leave(): Promise<void> {
  await signOutHere();
  redirect('/login');
}

/** A new password ends every sign-in, so this one is renewed with it. */
export async function savePassword(input: {
  currentPassword: string;
  newPassword: string;
}): Promise<ActionResult<UserView>> {
  const result = await actionOf(changePassword)(input);
  if (result.ok) {
    await markBrowser(await currentSignIn(result.value.id));
    await tryPassword(result.value.email, input.newPassword);
  }
  return result;
}
