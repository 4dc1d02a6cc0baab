/** Each includes those before it. */
export const roles = ['viewer', 'author', 'approver', 'admin'] as const;

export type Role = (typeof roles)[number];

export function covers(held: Role | null | undefined, needed: Role): boolean {
  return !!held && roles.indexOf(held) >= roles.indexOf(needed);
}

/** Why a role is not enough, if it is not. */
export function lackOf(needed: Role, held: Role | null | undefined, where: string): string | undefined {
  return covers(held, needed) ? undefined : `This needs the role ${needed} in ${where}.`;
}
