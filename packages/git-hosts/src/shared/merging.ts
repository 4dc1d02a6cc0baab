import type { Description, PullRequest, Waiting } from '../git-host';
import { WAITS } from './phrases';

export type Sleep = (milliseconds: number) => Promise<unknown>;

/** Hosts take a few seconds to notice a push and to try the merge. */
const PAUSES = [300, 700, 1500, 2500] as const;

/** Repeats a request for as long as its failure may come from a push that the host has not noticed. */
export async function afterPush<T>(
  sleep: Sleep,
  isEarly: (error: unknown) => boolean,
  ask: () => Promise<T>,
): Promise<T> {
  for (const pause of PAUSES) {
    try {
      return await ask();
    } catch (error) {
      if (!isEarly(error)) throw error;
      await sleep(pause);
    }
  }
  return ask();
}

/** How a pull request stands at one moment. */
export type Standing =
  | { readonly state: 'merged' | 'closed' }
  | (Waiting & {
      readonly state: 'open';
      readonly commit: string;
      /** What to say while the host may still be working out whether it can merge. */
      readonly undecided: string | undefined;
      /** Asks the host to merge `commit`. */
      merge(message: Description): Promise<PullRequest | Waiting>;
    });

export function waitingFor(...waitsFor: string[]): Waiting {
  return { waitsFor, isBehind: waitsFor.includes(WAITS.update) };
}

function waitingOf(standing: Standing): Waiting {
  if (standing.state !== 'open') return standing.state === 'closed' ? waitingFor(WAITS.reopening) : waitingFor();
  return waitingFor(...standing.waitsFor, ...(standing.undecided ? [standing.undecided] : []));
}

export interface Merging {
  look(): Promise<Standing>;
  get(): Promise<PullRequest>;
  readonly sleep: Sleep;
}

/** Asks for the merge only when nothing is known to be missing, since the token may be one that overrides rules. */
export async function mergeWhenReady(
  { look, get, sleep }: Merging,
  commit: string,
  message: Description,
  confirm: (() => Promise<void>) | undefined,
): Promise<PullRequest | Waiting> {
  const attempt = async (): Promise<{ outcome: PullRequest | Waiting; mayChange: boolean }> => {
    const standing = await look();
    if (standing.state === 'merged') return { outcome: await get(), mayChange: false };
    if (standing.state !== 'open') return { outcome: waitingOf(standing), mayChange: false };
    if (standing.commit !== commit) return { outcome: waitingFor(WAITS.commit), mayChange: true };
    if (standing.waitsFor.length > 0) return { outcome: waitingFor(...standing.waitsFor), mayChange: false };
    if (standing.undecided) return { outcome: waitingOf(standing), mayChange: true };
    await confirm?.();
    const outcome = await standing.merge(message);
    return { outcome, mayChange: 'waitsFor' in outcome && outcome.waitsFor.includes(WAITS.check) };
  };
  let last = await attempt();
  for (const pause of PAUSES) {
    if (!last.mayChange) break;
    await sleep(pause);
    last = await attempt();
  }
  return last.outcome;
}
