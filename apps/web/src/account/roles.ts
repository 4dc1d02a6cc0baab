import type { Role } from '@veranda/api';

const RANKS: Readonly<Record<Role, number>> = { viewer: 1, author: 2, approver: 3, admin: 4 };

/** The reason for a disabled control. The server enforces the roles; this only says so beforehand. */
export function lackOf(needed: Role, held: Role | null, where: string): string | undefined {
  return held && RANKS[held] >= RANKS[needed] ? undefined : `This needs the role ${needed} in ${where}.`;
}
