import { type Logger, logAs } from '../basics/dependencies';
import type { CatalogDeps } from './catalog';
import type { Repository } from './repository';

export interface PollingIntervals {
  /** For a repository that someone is looking at. */
  readonly activeMs: number;
  /** The most that any repository waits. */
  readonly idleMs: number;
}

interface PollingDeps extends CatalogDeps {
  readonly log: Logger;
  readonly publisher: { poll(repository: Repository): Promise<void> };
}

const MOST_KEPT_ACTIVE = 25;
/** Beyond the few that were looked at last. A start or a rollout makes a thousand repositories due at once. */
const MOST_PER_TICK = 3;

/**
 * Polls each repository, less often the longer nobody has looked at it. `hasAudience` tells whether a browser is
 * open: a few repositories are then all in view, through the inbox and the lists. Returns the function that stops it.
 */
export function pollRepositories(
  { catalog, log, publisher }: PollingDeps,
  { activeMs, idleMs }: PollingIntervals,
  hasAudience: () => boolean,
): () => void {
  const tickMs = Math.min(1000, activeMs);
  const polledAt = new WeakMap<Repository, number>();
  const poll = async (repository: Repository): Promise<void> => {
    polledAt.set(repository, Number.POSITIVE_INFINITY);
    await repository.refresh();
    // A slow host must not hold up news from git.
    void publisher.poll(repository);
    polledAt.set(repository, Date.now());
  };
  let controlPolledAt = Date.now();
  const pollControl = async (): Promise<void> => {
    controlPolledAt = Number.POSITIVE_INFINITY;
    await catalog.refresh().catch(logAs(log, 'The control repository could not be read'));
    controlPolledAt = Date.now();
  };
  const tick = (): void => {
    const now = Date.now();
    if (now - controlPolledAt >= activeMs) void pollControl();
    const allInView = hasAudience() && catalog.repositories.length <= MOST_KEPT_ACTIVE;
    if (allInView) for (const repository of catalog.repositories) repository.viewedAt = now;
    const polled = catalog.repositories.filter(({ traits }) => traits.isPolled).sort((a, b) => b.viewedAt - a.viewedAt);
    const ageOf = (repository: Repository): number => now - (polledAt.get(repository) ?? 0);
    const isDue = (repository: Repository): boolean =>
      ageOf(repository) >= Math.min(idleMs, Math.max(activeMs, (now - repository.viewedAt) / 4));
    const others = polled.splice(MOST_KEPT_ACTIVE);
    const share = Math.max(MOST_PER_TICK, Math.ceil((others.length * tickMs) / idleMs));
    const overdue = others.filter(isDue).sort((a, b) => ageOf(b) - ageOf(a));
    for (const repository of [...polled.filter(isDue), ...overdue.slice(0, share)]) void poll(repository);
  };
  tick();
  const timer = setInterval(tick, tickMs);
  return () => clearInterval(timer);
}
