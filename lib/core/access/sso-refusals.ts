/** Why single sign-on let nobody in. The sign-in page's address carries only the key, so it can say nothing else. */
export const ssoRefusals = {
  unreachable: 'The identity provider cannot be reached. Try again later, or sign in with a password.',
  declined: 'The identity provider did not let you in, or the sign-in was cancelled.',
  failed: 'Single sign-on did not complete. Try again; if it fails again, the log has the details.',
  'no-email': 'The identity provider gave no email address for you. Ask its administrator to share it.',
  'no-role': 'None of your groups has a role in Rowproof. Ask an administrator for access.',
  unverified:
    'A user with your email already exists, but the identity provider has not verified that the address is yours. Verify it there, or sign in with the password.',
  taken: 'The user with your email belongs to another account at the identity provider. Ask a Super Admin.',
  disabled: 'Your user is disabled. Ask a Super Admin.',
} as const;

export type SsoRefusal = keyof typeof ssoRefusals;

export function isSsoRefusal(key: unknown): key is SsoRefusal {
  return typeof key === 'string' && Object.hasOwn(ssoRefusals, key);
}
