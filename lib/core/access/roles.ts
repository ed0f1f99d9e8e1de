export const roles = ['VIEWER', 'OPERATOR', 'MANAGER', 'SUPER_ADMIN'] as const;
export type Role = (typeof roles)[number];

export const roleLabels: Record<Role, string> = {
  VIEWER: 'Viewer',
  OPERATOR: 'Operator',
  MANAGER: 'Manager',
  SUPER_ADMIN: 'Super Admin',
};

/** The one role table: the lowest role that holds each permission. */
const lowestRole = {
  view: 'VIEWER',
  run: 'OPERATOR',
  reconcile: 'MANAGER',
  configure: 'MANAGER',
  administer: 'SUPER_ADMIN',
} as const satisfies Record<string, Role>;

export type Permission = keyof typeof lowestRole;

export function may(role: Role, permission: Permission): boolean {
  return roles.indexOf(role) >= roles.indexOf(lowestRole[permission]);
}

export function lowestRoleFor(permission: Permission): Role {
  return lowestRole[permission];
}
