import { randomUUID } from 'node:crypto';
import { type Role, roles } from '../../core/access/roles';
import type { SsoRefusal } from '../../core/access/sso-refusals';
import { lockName, storable, store, type Transaction, type User } from '../../store/client';
import type { SsoSettings } from '../../store/sso-settings';
import { recordFailedSignIn } from '../audit/failed-sign-in';
import { record, recordEdit } from '../audit/record';
import type { SignIn } from './authenticate';
import { countAdmins, editableUser, emailSchema } from './user';

/** What the identity provider vouches for. */
export interface Identity {
  issuer: string;
  subject: string;
  email: unknown;
  emailVerified: boolean;
  groups: readonly unknown[];
}

interface Decision {
  user?: User;
  refusal?: SsoRefusal;
  /** The user as they were, if the sign-in may have changed them. */
  before?: User;
  summary: string;
}

function roleOf({ groups }: Identity, { groupRoles, defaultRole }: SsoSettings): Role | undefined {
  const held = groupRoles.filter(({ group }) => groups.includes(group)).map(({ role }) => role);
  return roles.findLast((role) => held.includes(role)) ?? defaultRole;
}

function refused(refusal: SsoRefusal, why: string, user?: User): Decision {
  return { user, refusal, summary: `Was refused: ${why}` };
}

/** The user whom the provider has named before, or else the one whose verified email this is. */
async function admit(
  transaction: Transaction,
  identity: Identity,
  email: string | undefined,
  role: Role | undefined,
): Promise<Decision> {
  const link = { oidcIssuer: identity.issuer, oidcSubject: storable(identity.subject) };
  const linked = await transaction.user.findUnique({ where: { oidcIssuer_oidcSubject: link } });
  const namesake = email === undefined ? null : await transaction.user.findUnique({ where: { email } });
  const user = linked ?? namesake;
  const noRole = 'none of their groups has a role';

  if (!user) {
    if (email === undefined) return refused('no-email', 'the provider gave no email');
    if (!role) return refused('no-role', noRole);
    const added = await transaction.user.create({ data: { id: randomUUID(), email, role, ...link } });
    return { user: added, summary: `Signed in, and was added as ${role}` };
  }
  if (!linked && !identity.emailVerified) return refused('unverified', 'the email is not verified', user);
  if (!linked && user.oidcIssuer === identity.issuer)
    return refused('taken', 'the user belongs to another account at the provider', user);
  if (user.disabled) return refused('disabled', 'the user is disabled', user);

  const isLastAdmin = user.role === 'SUPER_ADMIN' && (await countAdmins(transaction)) === 1;
  if (!role) {
    if (!linked || isLastAdmin) return refused('no-role', noRole, user);
    // Their tokens and schedules must not keep a role that the provider has taken away.
    const data = { role: 'VIEWER', signInVersion: { increment: 1 } };
    const lowered = await transaction.user.update({ where: { id: user.id }, data });
    return { ...refused('no-role', `${noRole}. Signed out everywhere`, lowered), before: user };
  }

  const data = {
    ...link,
    role: isLastAdmin ? user.role : role,
    email: (identity.emailVerified && !namesake && email) || user.email,
  };
  const notes = [
    !linked && 'linked by their verified email',
    data.role !== role && `stays the last SUPER_ADMIN, though their groups give ${role}`,
  ];
  return {
    user: await transaction.user.update({ where: { id: user.id }, data }),
    before: user,
    summary: ['Signed in', ...notes.filter(Boolean)].join('; '),
  };
}

/** Lets in, adds or refuses whoever the provider has signed in, and audits which it was. */
export function signInWithIdentity(identity: Identity, settings: SsoSettings): Promise<SignIn | SsoRefusal> {
  const email = emailSchema.safeParse(identity.email).data;
  return store().$transaction(async (transaction) => {
    await lockName(transaction, 'users');
    const { user, before, refusal, summary } = await admit(
      transaction,
      identity,
      email,
      roleOf(identity, settings),
    );
    const entry = {
      actor: email ?? user?.email ?? storable(identity.subject),
      action: refusal ? 'refuseSingleSignOn' : 'useSingleSignOn',
      subjectId: user?.id,
      summary,
    };
    if (user && before && (user.role !== before.role || user.email !== before.email))
      await recordEdit(transaction, entry, editableUser(before), editableUser(user));
    else await (refusal ? recordFailedSignIn : record)(transaction, entry);
    return user && !refusal ? { id: user.id, version: user.signInVersion } : (refusal ?? 'failed');
  });
}
