import { z } from 'zod';

const identity = z
  .string()
  .trim()
  .regex(/^[^\p{Cc}<>]+$/u, 'Give one line of text, without < or >');

export const signingKeySchema = z.strictObject({
  format: z.enum(['ssh', 'gpg']),
  keyFile: z.string().min(1),
  name: identity,
  /** Hosts look for the key in the account that has the committer's address. */
  email: identity,
});

export type SigningKeySettings = z.output<typeof signingKeySchema>;

/** With `own`, commits are signed if the user's git signs, and in the same way. */
export type SigningSettings = SigningKeySettings | 'own' | false;
