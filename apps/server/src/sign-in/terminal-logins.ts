import { createHash, randomUUID } from 'node:crypto';
import { VerandaError } from '@veranda/krm';
import { z } from 'zod';
import type { Session } from './person';
import { Seal } from './seal';
import { TERMINAL_TOKEN_PREFIX } from './token-prefix';

const CODE_MINUTES = 5;

/** What `veranda login` puts in the address. Without a port, the person carries the code over. */
const loginRequest = z.object({
  challenge: z.string().regex(/^[\w-]{43}$/),
  port: z.coerce.number().int().min(1024).max(65_535).optional(),
});
const redemption = z.object({ code: z.string(), verifier: z.string() });

export type LoginRequest = z.infer<typeof loginRequest>;

export function loginRequestIn(query: unknown): LoginRequest {
  const { data } = loginRequest.safeParse(query);
  if (data) return data;
  throw new VerandaError('invalid', 'bad-request', 'This link is incomplete. Copy all that `veranda login` printed.');
}

/**
 * Gives a terminal a session of its own, by the loopback flow of RFC 8252 with PKCE. Veranda is the authorization server
 * here, so the identity provider needs no second client. Nothing is stored, so any replica can take any step.
 */
export class TerminalLogins {
  private readonly codes: Seal<{ readonly challenge: string; readonly holder: Session }>;
  private readonly tokens: Seal<Session>;

  constructor(secret: string) {
    this.codes = new Seal('veranda-terminal-code', secret);
    this.tokens = new Seal('veranda-terminal-token', secret);
  }

  /** It passes through the browser, and is worth nothing without the verifier, which does not. */
  codeFor(browser: Session, { challenge }: LoginRequest): Promise<string> {
    const holder = { ...browser, session: randomUUID() };
    return this.codes.close({ challenge, holder }, Date.now() + CODE_MINUTES * 60_000);
  }

  async redeem(body: unknown): Promise<{ token: string; expiresAt: string }> {
    const { code = '', verifier = '' } = redemption.safeParse(body).data ?? {};
    const { challenge, holder } = (await this.codes.open(code)) ?? {};
    if (!holder || challenge !== createHash('sha256').update(verifier).digest('base64url')) {
      const message = `The code is incomplete, belongs to another login, or is more than ${CODE_MINUTES} minutes old. Log in again.`;
      throw new VerandaError('unauthenticated', 'sign-in-failed', message);
    }
    const token = TERMINAL_TOKEN_PREFIX + (await this.tokens.close(holder, holder.expiresAt));
    return { token, expiresAt: new Date(holder.expiresAt).toISOString() };
  }

  isToken(token: string): boolean {
    return token.startsWith(TERMINAL_TOKEN_PREFIX);
  }

  /** Undefined if it has expired, or was sealed with another secret. */
  holderOf(token: string): Promise<Session | undefined> {
    return this.tokens.open(token.slice(TERMINAL_TOKEN_PREFIX.length));
  }
}
