import { createHash, randomUUID } from 'node:crypto';
import { VerandaError } from '@veranda/krm';
import { type ErrorRequestHandler, json, type Request, type Response, Router } from 'express';
import type { Logger } from 'pino';
import { codePage, consentPage, messagePage } from './pages';
import type { Person, Session } from './person';
import { type Attempt, Provider } from './provider';
import { SealedCookie } from './sealed-cookie';
import type { SignInSettings } from './settings';
import type { SignOuts } from './sign-outs';
import { loginRequestIn, TerminalLogins } from './terminal-logins';
import { Tickets } from './tickets';

const MINUTE_MS = 60_000;
const ATTEMPT_MINUTES = 15;
/** Browsers drop a cookie of more than 4 kB. */
const LONGEST_RETURN_ADDRESS = 2000;

interface Options {
  readonly settings: SignInSettings;
  readonly publicUrl: URL;
  /** The groups that a session keeps. A person may be in more than a cookie can hold. */
  readonly groupsInUse: ReadonlySet<string>;
  readonly signOuts: SignOuts;
  readonly log: Logger;
}

/** Who is asking: by a session cookie for browsers, by a bearer token for terminals and scripts. */
export class SignIn {
  private readonly provider: Provider;
  private readonly session: SealedCookie<Session>;
  private readonly tickets: Tickets;
  private readonly terminals: TerminalLogins;

  constructor(private readonly options: Options) {
    const { settings, publicUrl } = options;
    this.provider = new Provider(settings, new URL('/auth/callback', publicUrl));
    // A session says who someone is by these settings, so it must not outlive a change of them.
    const { sessionSecret, issuer, clientId, userClaim, trustEmail } = settings;
    const secret = JSON.stringify([sessionSecret, issuer, clientId, userClaim, trustEmail]);
    this.session = new SealedCookie('veranda-session', secret, publicUrl);
    this.tickets = new Tickets(secret);
    this.terminals = new TerminalLogins(secret);
  }

  async identify(request: Request): Promise<Person> {
    const token = bearerOf(request);
    if (token) return this.holderOf(token);
    if (request.method !== 'GET' || !this.tickets.isOn(request.originalUrl)) return this.browserOf(request);
    const holder = await this.tickets.holderOf(request.originalUrl);
    if (holder && !(await this.options.signOuts.hasEnded(holder.session))) return holder;
    throw new VerandaError('unauthenticated', 'bad-ticket', 'This link has expired or was changed. Copy it again.');
  }

  private async browserOf(request: Request): Promise<Session> {
    const person = await this.sessionOf(request);
    if (!person) throw new VerandaError('unauthenticated', 'signed-out', 'Sign in, or send a bearer token.');
    // A browser's tabs share one cookie, so a page that stayed open would save its edits as whoever signed in next.
    const opener = request.get('Veranda-User');
    if (opener !== undefined && opener !== encodeURIComponent(person.email)) {
      throw new VerandaError('unauthenticated', 'other-user', 'Someone else has signed in at this browser.');
    }
    // A browser names the page behind every write, and `ownOriginOnly` has checked that name.
    if (!['GET', 'HEAD'].includes(request.method) && request.headers.origin === undefined) {
      throw new VerandaError(
        'forbidden',
        'foreign-origin',
        'A write with a session cookie needs an Origin header. Scripts use a bearer token.',
      );
    }
    return person;
  }

  async hasSession(request: Request): Promise<boolean> {
    return (await this.sessionOf(request)) !== undefined;
  }

  /** The pages under /auth. */
  router(): Router {
    const { settings, publicUrl, groupsInUse, log } = this.options;
    const router = Router();
    router.get('/sign-in', (request, response) =>
      this.begin(response, ownAddress(request.query.next, publicUrl), groupsInUse.size > 0),
    );
    router.get('/callback', async (request, response) => {
      const cookie = this.attemptCookie(String(request.query.state));
      const attempt = await cookie.read(request);
      if (!attempt) {
        const message = `This sign-in was not begun in this browser, or was begun more than ${ATTEMPT_MINUTES} minutes ago.`;
        throw new VerandaError('unauthenticated', 'sign-in-failed', message);
      }
      cookie.clear(response);
      // A provider may offer a scope that this client is not allowed.
      if (attempt.triesGroups && request.query.error === 'invalid_scope')
        return this.begin(response, attempt.next, false);
      const person = await this.provider.finish(new URL(request.originalUrl, publicUrl).search, attempt);
      const expiresAt = Date.now() + settings.sessionHours * 60 * MINUTE_MS;
      const groups = person.groups.filter((group) => groupsInUse.has(group));
      // A browser has one session, so that signing out also ends the copies of a cookie that it held earlier.
      const earlier = await this.sessionOf(request);
      const session = earlier?.email === person.email ? earlier.session : randomUUID();
      if (earlier && earlier.session !== session) await this.end(earlier);
      await this.session.write(response, { ...person, groups, session, expiresAt }, expiresAt);
      log.info({ user: person.email, account: person.account, groups }, 'Signed in');
      response.redirect(attempt.next);
    });
    router.post('/sign-out', async (request, response) => {
      const token = bearerOf(request);
      const session = await (token ? this.terminals.holderOf(token) : this.sessionOf(request));
      const isEverywhere = !session || (await this.end(session));
      this.session.clear(response);
      response.status(isEverywhere ? 204 : 202).end();
    });
    router.post('/ticket', async (request, response) => {
      response.json({ url: await this.tickets.addTo(request.query.url, await this.browserOf(request)) });
    });
    router.get('/terminal', async (request, response) => {
      loginRequestIn(request.query);
      // Under `no-referrer`, a form is sent with the origin `null`.
      response.set('Referrer-Policy', 'same-origin').send(consentPage(await this.browserOf(request)));
    });
    router.post('/terminal', async (request, response) => {
      const asked = loginRequestIn(request.query);
      const person = await this.browserOf(request);
      log.info({ user: person.email }, 'Signed in a terminal');
      response.send(codePage(await this.terminals.codeFor(person, asked), asked));
    });
    router.post('/token', json({ limit: '16kb' }), async (request, response) => {
      response.json(await this.terminals.redeem(request.body));
    });
    router.get('/signed-out', (request, response) => {
      const delay = ' Other replicas refuse copies of your session once the control repository can be reached again.';
      const message = 'You are signed out of Veranda, but not of your identity provider.';
      response.send(messagePage('Signed out', message + ('pending' in request.query ? delay : '')));
    });
    router.use(((error, request, response, next) => {
      // Only pages are opened by a person.
      if (!(error instanceof VerandaError) || request.method !== 'GET') return next(error);
      log.warn({ code: error.code }, error.message);
      response
        .status(error.kind === 'unreachable' ? 502 : 401)
        .send(messagePage('You are not signed in', error.message));
    }) satisfies ErrorRequestHandler);
    return router;
  }

  private async sessionOf(request: Request): Promise<Session | undefined> {
    const person = await this.session.read(request);
    return person && !(await this.options.signOuts.hasEnded(person.session)) ? person : undefined;
  }

  private async begin(response: Response, next: string, wantsGroups: boolean): Promise<void> {
    const { url, attempt } = await this.provider.begin(wantsGroups);
    const expiresAt = Date.now() + ATTEMPT_MINUTES * MINUTE_MS;
    await this.attemptCookie(attempt.state).write(response, { ...attempt, next }, expiresAt);
    response.redirect(url.href);
  }

  private end({ email, session, expiresAt }: Session): Promise<boolean> {
    const { settings, signOuts, log } = this.options;
    log.info({ user: email }, 'Signed out');
    // A newer cookie of the same session runs out later than this one.
    return signOuts.end(session, Math.max(expiresAt, Date.now() + settings.sessionHours * 60 * MINUTE_MS));
  }

  /** One for each attempt, since several tabs may be signing in at once. */
  private attemptCookie(state: string): SealedCookie<Attempt & { readonly next: string }> {
    const name = `veranda-sign-in-${state.slice(0, 12)}`;
    return new SealedCookie(name, this.options.settings.sessionSecret, this.options.publicUrl);
  }

  private async holderOf(token: string): Promise<Person> {
    const digest = createHash('sha256').update(token).digest('hex');
    const script = this.options.settings.tokens.find(({ sha256 }) => sha256.toLowerCase() === digest);
    if (script) return { name: script.name, email: script.email, groups: script.groups };
    if (this.terminals.isToken(token)) return this.terminalOf(token);
    if (token.includes('.')) return this.provider.verify(token);
    throw new VerandaError('unauthenticated', 'bad-token', 'The bearer token is none of those in `signIn.tokens`.');
  }

  private async terminalOf(token: string): Promise<Session> {
    const person = await this.terminals.holderOf(token);
    if (person && !(await this.options.signOuts.hasEnded(person.session))) return person;
    throw new VerandaError('unauthenticated', 'signed-out', 'This login has ended.');
  }
}

function bearerOf(request: Request): string | undefined {
  return /^Bearer +(\S+)$/i.exec(request.headers.authorization ?? '')?.[1];
}

/** Where to return after signing in. A link must not be able to send someone on to another site. */
function ownAddress(next: unknown, publicUrl: URL): string {
  const url = typeof next === 'string' ? URL.parse(next, publicUrl.href) : null;
  return url?.origin === publicUrl.origin && url.href.length <= LONGEST_RETURN_ADDRESS ? url.href : publicUrl.href;
}
