import { z } from 'zod';

/** Each includes those before it. */
export const roles = ['viewer', 'author', 'approver', 'admin'] as const;
export const role = z.enum(roles).meta({ id: 'Role' });

export type Role = z.infer<typeof role>;
