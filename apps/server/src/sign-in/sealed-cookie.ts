import { hkdfSync } from 'node:crypto';
import { parse } from 'cookie';
import type { CookieOptions, Request, Response } from 'express';
import { EncryptJWT, jwtDecrypt } from 'jose';

/** A value that the browser keeps and can neither read nor change. Every replica with the same secret can open it. */
export class SealedCookie<Value extends object> {
  private readonly name: string;
  private readonly key: Uint8Array;
  private readonly options: CookieOptions;

  constructor(name: string, secret: string, publicUrl: URL) {
    const secure = publicUrl.protocol === 'https:';
    // The prefix keeps a neighbouring subdomain from planting a session of its own.
    this.name = secure ? `__Host-${name}` : name;
    this.key = new Uint8Array(hkdfSync('sha256', secret, '', name, 32));
    this.options = { httpOnly: true, secure, sameSite: 'lax', path: '/' };
  }

  async write(response: Response, value: Value, expiresAt: number): Promise<void> {
    const expires = new Date(expiresAt);
    const sealed = await new EncryptJWT({ value })
      .setProtectedHeader({ alg: 'dir', enc: 'A256GCM' })
      .setExpirationTime(expires)
      .encrypt(this.key);
    response.cookie(this.name, sealed, { ...this.options, expires });
  }

  /** Undefined if it is missing, expired, or sealed with another secret. */
  read(request: Request): Promise<Value | undefined> {
    return jwtDecrypt<{ value: Value }>(parse(request.headers.cookie ?? '')[this.name] ?? '', this.key).then(
      ({ payload }) => payload.value,
      () => undefined,
    );
  }

  clear(response: Response): void {
    response.clearCookie(this.name, this.options);
  }
}
