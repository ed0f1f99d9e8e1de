'use client';

import { KeyRound } from 'lucide-react';
import { type ReactNode, useActionState } from 'react';
import { useFormStatus } from 'react-dom';
import { Button } from '../ui/button';
import { TextField } from '../ui/fields';
import { Note } from '../ui/note';
import { useDraft } from '../ui/use-draft';
import { Logo } from './logo';

function ProviderButton(): ReactNode {
  return (
    <Button type="submit" icon={KeyRound} busy={useFormStatus().pending}>
      Use single sign-on
    </Button>
  );
}

export function SignInForm({
  next,
  signIn,
  provider,
}: {
  next: string;
  signIn: (previous: string | null, form: FormData) => Promise<string | null>;
  provider?: { signIn: (form: FormData) => Promise<void>; refusal?: string };
}): ReactNode {
  const [error, submit, busy] = useActionState(signIn, null);
  const { bind } = useDraft({ email: '', password: '' });
  return (
    <main className="mx-auto mt-[18vh] grid w-sm max-w-[92vw] justify-items-center gap-5">
      <Logo />
      <div className="card grid w-full gap-4 p-6 shadow-sm">
        <h1 className="text-base font-semibold">Sign in</h1>
        <form action={submit} className="grid gap-4">
          <input type="hidden" name="next" value={next} />
          <TextField
            label="Email"
            name="email"
            inputMode="email"
            autoComplete="username"
            required
            autoFocus
            {...bind('email')}
          />
          <TextField
            label="Password"
            name="password"
            type="password"
            autoComplete="current-password"
            required
            {...bind('password')}
          />
          <Note kind="error">{error}</Note>
          <Button type="submit" look="primary" busy={busy}>
            Sign in
          </Button>
        </form>
        {provider && (
          <form action={provider.signIn} className="grid gap-4 border-t border-edge pt-4">
            <input type="hidden" name="next" value={next} />
            <Note kind="error">{!error && provider.refusal}</Note>
            <ProviderButton />
          </form>
        )}
      </div>
      <p className="text-center text-xs text-soft">
        The first admin&apos;s details were printed when Rowproof first started.
      </p>
    </main>
  );
}
