import { VerandaError } from '@veranda/krm';
import type { Actor } from '@veranda/store';
import { z } from 'zod';

/** Whoever makes a request: someone who signed in, a script, or the local user. */
export interface Person extends Actor {
  readonly groups: readonly string[];
  /** When the proof of it ends, in milliseconds since the epoch. */
  readonly expiresAt?: number;
}

const claimsSchema = z.looseObject({
  email: z.string().min(1),
  // Some providers send it as a string.
  email_verified: z.union([z.boolean(), z.stringbool()]).nullish(),
  name: z.string().nullish(),
});
const groupsSchema = z.union([z.array(z.string()), z.string().transform((group) => [group])]).catch([]);

export function personFrom(claims: Record<string, unknown>, groupsClaim: string): Person {
  const { data } = claimsSchema.safeParse(claims);
  if (!data) {
    const message =
      'Your identity provider gave no email address, by which roles and commits name you. Ask for the scope `email`.';
    throw new VerandaError('unauthenticated', 'no-email', message);
  }
  // Anyone could claim an approver's address at a provider that does not check it.
  if (data.email_verified === false) {
    const message = `Your identity provider has not verified ${data.email}. Verify it there, then sign in again.`;
    throw new VerandaError('unauthenticated', 'unverified-email', message);
  }
  return { name: data.name || data.email, email: data.email, groups: groupsSchema.parse(claims[groupsClaim]) };
}
