import { type Role, roles } from '../core/access/roles';
import { RowproofError } from '../core/errors';
import { variableDefaults } from '../core/variables';

export interface SsoSettings {
  issuer: string;
  clientId: string;
  clientSecret: string;
  scopes: string;
  groupsClaim: string;
  groupRoles: { group: string; role: Role }[];
  /** Without one, a user in none of the groups is refused. */
  defaultRole: Role | undefined;
}

function setting(name: string): string | undefined {
  return process.env[`ROWPROOF_OIDC_${name}`]?.trim() || undefined;
}

function refuse(name: string, why: string): never {
  throw new RowproofError('INVALID_INPUT', `ROWPROOF_OIDC_${name} ${why}.`);
}

function required(name: string): string {
  return setting(name) ?? refuse(name, 'must be set too, for single sign-on');
}

function readRole(name: string, text: string): Role {
  return (
    roles.find((role) => role === text.toUpperCase()) ??
    refuse(name, `names the role "${text}"; the roles are ${roles.join(', ')}`)
  );
}

/** A group's name may hold commas and equals signs, as an LDAP name does, so semicolons may part the pairs too. */
function readGroupRoles(text: string): SsoSettings['groupRoles'] {
  const pairs = text.split(text.includes(';') ? ';' : ',').filter((pair) => pair.trim() !== '');
  return pairs.map((pair) => {
    const [, group, role] = /^(.+)=([^=]*)$/.exec(pair.trim()) ?? [];
    if (!group || role === undefined)
      return refuse('ROLES', `must be pairs of group=ROLE, not "${pair.trim()}"`);
    return { group: group.trim(), role: readRole('ROLES', role.trim()) };
  });
}

/** Tokens are believed because of where they were fetched, so only this machine may be asked without TLS. */
function readIssuer(issuer: string): string {
  const url = URL.parse(issuer);
  const isLocal = /^(?:localhost|127(?:\.\d+){3}|\[::1\])$/.test(url?.hostname ?? '');
  return url?.protocol === 'https:' || (url?.protocol === 'http:' && isLocal)
    ? issuer
    : refuse('ISSUER', 'must be an https:// address');
}

/** Undefined when single sign-on is not set up. */
export function ssoSettings(): SsoSettings | undefined {
  if (!['ISSUER', 'CLIENT_ID', 'CLIENT_SECRET'].some(setting)) return undefined;
  const defaultRole = setting('DEFAULT_ROLE');
  const settings = {
    issuer: readIssuer(required('ISSUER')),
    clientId: required('CLIENT_ID'),
    clientSecret: required('CLIENT_SECRET'),
    scopes: setting('SCOPES') ?? variableDefaults.ROWPROOF_OIDC_SCOPES,
    groupsClaim: setting('GROUPS_CLAIM') ?? variableDefaults.ROWPROOF_OIDC_GROUPS_CLAIM,
    groupRoles: readGroupRoles(setting('ROLES') ?? ''),
    defaultRole: defaultRole === undefined ? undefined : readRole('DEFAULT_ROLE', defaultRole),
  };
  if (!settings.scopes.split(/\s+/).includes('openid')) refuse('SCOPES', 'must include openid');
  if (settings.groupRoles.length === 0 && !defaultRole)
    refuse('ROLES', 'or ROWPROOF_OIDC_DEFAULT_ROLE must be set, or nobody could sign in');
  return settings;
}
