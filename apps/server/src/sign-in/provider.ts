import { messageOf, VerandaError } from '@veranda/krm';
import { createRemoteJWKSet, errors, type JWTVerifyGetKey, jwtVerify } from 'jose';
import * as oidc from 'openid-client';
import { type Person, personFrom } from './person';
import type { SignInSettings } from './settings';

/** What ties the provider's answer to the browser that asked. */
export interface Attempt {
  readonly verifier: string;
  readonly state: string;
  readonly nonce: string;
}

interface Discovered {
  readonly client: oidc.Configuration;
  readonly keys: JWTVerifyGetKey;
}

/** The OpenID Connect provider. It is first contacted when someone signs in, so that Veranda starts without it. */
export class Provider {
  private discovered: Discovered | undefined;

  constructor(
    private readonly settings: SignInSettings,
    private readonly callback: URL,
  ) {}

  async begin(): Promise<{ url: URL; attempt: Attempt }> {
    const { client } = await this.discover();
    const attempt = { verifier: oidc.randomPKCECodeVerifier(), state: oidc.randomState(), nonce: oidc.randomNonce() };
    const url = oidc.buildAuthorizationUrl(client, {
      redirect_uri: this.callback.href,
      scope: [...new Set(['openid', ...this.settings.scopes])].join(' '),
      code_challenge: await oidc.calculatePKCECodeChallenge(attempt.verifier),
      code_challenge_method: 'S256',
      state: attempt.state,
      nonce: attempt.nonce,
    });
    return { url, attempt };
  }

  /** `query` is what the provider sent the browser back with. The tokens are used here, and not kept. */
  async finish(query: string, attempt: Attempt): Promise<Person> {
    const { client } = await this.discover();
    const claims = await claimsFor(client, new URL(query, this.callback), attempt).catch((error: unknown) => {
      const { error: code, error_description: description } = error as oidc.ResponseBodyError;
      const message = `Signing in did not succeed: ${description ?? code ?? messageOf(error)}.`;
      throw new VerandaError('unauthenticated', 'sign-in-failed', message);
    });
    return personFrom(claims, this.settings.groupsClaim);
  }

  /** For a script that holds an ID token which the provider issued for Veranda. */
  async verify(token: string): Promise<Person> {
    const { client, keys } = await this.discover();
    const expected = {
      issuer: client.serverMetadata().issuer,
      audience: this.settings.clientId,
      requiredClaims: ['exp'],
    };
    const { payload } = await jwtVerify(token, keys, expected).catch((error: unknown) => {
      if (!(error instanceof errors.JOSEError) || error instanceof errors.JWKSTimeout) throw this.unreachable(error);
      throw new VerandaError('unauthenticated', 'bad-token', `The bearer token is not valid: ${error.message}.`);
    });
    return { ...personFrom(payload, this.settings.groupsClaim), expiresAt: (payload.exp ?? 0) * 1000 };
  }

  private async discover(): Promise<Discovered> {
    if (this.discovered) return this.discovered;
    const { issuer, clientId, clientSecret, clientAuthentication } = this.settings;
    try {
      const send = clientAuthentication === 'client_secret_post' ? oidc.ClientSecretPost : oidc.ClientSecretBasic;
      const authentication = clientSecret ? send(clientSecret) : oidc.None();
      // The settings allow plain HTTP only on loopback.
      const execute = issuer.startsWith('http:') ? [oidc.allowInsecureRequests] : [];
      const client = await oidc.discovery(new URL(issuer), clientId, undefined, authentication, { execute });
      this.discovered = { client, keys: createRemoteJWKSet(new URL(client.serverMetadata().jwks_uri ?? '')) };
      return this.discovered;
    } catch (error) {
      throw this.unreachable(error);
    }
  }

  private unreachable(error: unknown): VerandaError {
    const cause = messageOf((error as Error).cause instanceof Error ? (error as Error).cause : error);
    const message = `The identity provider at ${this.settings.issuer} cannot be used: ${cause}. Check \`signIn.issuer\`, or try again.`;
    return new VerandaError('unreachable', 'provider-unreachable', message);
  }
}

async function claimsFor(client: oidc.Configuration, answer: URL, attempt: Attempt): Promise<Record<string, unknown>> {
  const tokens = await oidc.authorizationCodeGrant(client, answer, {
    pkceCodeVerifier: attempt.verifier,
    expectedState: attempt.state,
    expectedNonce: attempt.nonce,
  });
  const claims = tokens.claims() as oidc.IDToken;
  // In the code flow, a provider may keep all but the subject out of the ID token.
  if (!client.serverMetadata().userinfo_endpoint) return claims;
  // Others put all of it there, and give an access token that their user info refuses.
  const more = await oidc
    .fetchUserInfo(client, tokens.access_token, claims.sub)
    .catch((error: unknown) => (claims.email ? {} : Promise.reject(error)));
  return { ...more, ...claims };
}
