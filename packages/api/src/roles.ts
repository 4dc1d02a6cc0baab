/** Each includes those before it. */
export const roles = ['viewer', 'author', 'approver', 'admin'] as const;

export type Role = (typeof roles)[number];

/** Why a role is not enough, if it is not. */
export function lackOf(needed: Role, held: Role | null | undefined, where: string): string | undefined {
  return held && roles.indexOf(held) >= roles.indexOf(needed)
    ? undefined
    : `This needs the role ${needed} in ${where}.`;
}
