import type { Clock } from '@veranda/store';
import PQueue from 'p-queue';
import { type Answer, reasonIn } from './exchange';
import { rateLimited } from './failures';

/** GitHub counts many requests at once as abuse. */
const AT_ONCE = 8;
const MINUTE = 60_000;
const LONGEST_WAIT = 120 * MINUTE;

/** Sends the requests of one account on one server, and holds them back while the host limits it. */
export class RateLimit {
  readonly #queue = new PQueue({ concurrency: AT_ONCE });
  #retryAt = 0;
  #refusalsInARow = 0;

  constructor(
    private readonly host: string,
    private readonly clock: Clock,
  ) {}

  send(request: () => Promise<Answer>): Promise<Answer> {
    return this.#queue.add(async () => {
      if (this.#isHeldBack()) throw rateLimited(this.host, this.#retryAt);
      const answer = await request();
      if (isLimited(answer)) {
        // Requests that were under way together count as one refusal.
        if (!this.#isHeldBack()) this.#refusalsInARow++;
        this.#holdBack(waitNamedBy(answer.headers, this.clock) ?? MINUTE * 2 ** (this.#refusalsInARow - 1));
        throw rateLimited(this.host, this.#retryAt);
      }
      if (!this.#isHeldBack()) this.#refusalsInARow = 0;
      const wait = isUsedUp(answer.headers) ? waitNamedBy(answer.headers, this.clock) : undefined;
      if (wait !== undefined) this.#holdBack(wait);
      return answer;
    });
  }

  #isHeldBack(): boolean {
    return this.clock.now() < this.#retryAt;
  }

  #holdBack(wait: number): void {
    this.#retryAt = Math.max(this.#retryAt, this.clock.now() + Math.min(Math.max(wait, 1000), LONGEST_WAIT));
  }
}

function isLimited({ status, headers, text }: Answer): boolean {
  if (status === 429) return true;
  // GitHub's GraphQL reports its limit with status 200.
  if (status === 200) return /"type": ?"RATE_LIMIT/.test(text);
  return status === 403 && (isUsedUp(headers) || headers.has('retry-after') || /rate limit/i.test(reasonIn(text)));
}

function isUsedUp(headers: Headers): boolean {
  return (headers.get('x-ratelimit-remaining') ?? headers.get('ratelimit-remaining')) === '0';
}

/** In milliseconds. Times are measured against the host's own clock, which may differ from ours. */
function waitNamedBy(headers: Headers, clock: Clock): number | undefined {
  const now = Date.parse(headers.get('date') ?? '') || clock.now();
  const after = headers.get('retry-after') ?? '';
  if (/^\d+$/.test(after)) return Number(after) * 1000;
  if (Date.parse(after)) return Date.parse(after) - now;
  // Every answer names the end of the period, also when another limit was hit.
  const reset = isUsedUp(headers) && Number(headers.get('x-ratelimit-reset') ?? headers.get('ratelimit-reset'));
  if (!reset) return undefined;
  // GitHub and GitLab give a time, and some proxies a number of seconds.
  return reset > 1e9 ? reset * 1000 - now : reset * 1000;
}
