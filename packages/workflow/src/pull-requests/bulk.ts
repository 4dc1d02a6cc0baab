import { groupBy, messageOf, VerandaError } from '@veranda/krm';
import { notOurs } from '@veranda/store';
import PQueue from 'p-queue';
import { rememberedAsync } from '../basics/promises';
import type { Intent } from '../catalog/intent';
import type { Repository } from '../catalog/repository';
import type { Revision } from '../catalog/revision';
import { type Bulk, pushPublisher } from '../revisions/review/publisher';
import type { PullRequests } from './pull-requests';
import { isProposed } from './scope';

/** How an approved revision gets to the branch. With `tag` it is there already, and nothing may be pushed to it. */
export type Way = 'push' | 'request' | 'tag';

export async function publishAtOnce(proposal: Revision, intent: Intent, way: Way): Promise<Revision> {
  const { repository, stored } = proposal;
  const git = repository.store.pullRequests;
  if (way === 'push' || proposal.isPlain || !git) return pushPublisher.publish(proposal, intent);
  const commit = await git.tip();
  const write = { key: stored, version: stored.version, actor: intent.actor, message: intent.message };
  return repository.write(() => git.finish({ ...write, landing: { commit, before: commit } }));
}

const REPOSITORIES_AT_ONCE = 8;

/** Gathers the steps of a bulk action, so that each repository gets one pull request for all of them. */
export class BulkPublisher implements Bulk {
  /** The host is asked once for the whole action, unless it failed to answer. */
  private readonly usesRequests = rememberedAsync((repository: Repository) => this.requests.usesRequests(repository));
  private readonly gathered = new Map<string, { revision: Revision; intent: Intent; isApproval: boolean }>();

  constructor(
    private readonly requests: Pick<PullRequests, 'usesRequests' | 'wayOf' | 'send' | 'stateOf'>,
    private readonly release: () => void,
  ) {}

  async follow(revision: Revision, intent: Intent): Promise<void> {
    const isConcerned = isProposed(revision)
      ? await this.usesRequests(revision.repository).catch(() => true)
      : (await this.requests.stateOf(revision))?.state === 'open';
    if (isConcerned && !revision.stored.foreign && !this.has(revision.id))
      this.gathered.set(revision.id, { revision, intent, isApproval: false });
  }

  async publish(proposal: Revision, intent: Intent): Promise<Revision> {
    if (proposal.stored.foreign) throw notOurs('Approve it by itself');
    const way = await this.requests.wayOf(proposal, this.usesRequests(proposal.repository));
    return way === 'request' ? this.gather(proposal, intent) : publishAtOnce(proposal, intent, way);
  }

  async withdraw(revision: Revision, intent: Intent, prepare: () => Promise<void>): Promise<Revision | undefined> {
    const way = await this.requests.wayOf(revision, this.usesRequests(revision.repository));
    return way === 'request' ? this.gather(revision, intent) : pushPublisher.withdraw(revision, intent, prepare);
  }

  together(): Bulk {
    return this;
  }

  has(id: string): boolean {
    return this.gathered.has(id);
  }

  async send(): Promise<(id: string) => Promise<string | undefined>> {
    const failures = new Map<Repository, unknown>();
    const groups = groupBy(this.gathered.values(), ({ revision }) => revision.repository);
    const sendAll = [...groups].map(([repository, steps]) => async (): Promise<void> => {
      for (const [isApproval, same] of groupBy(steps, (step) => step.isApproval)) {
        const [{ intent }] = same as [(typeof same)[number]];
        const messages = new Map(same.map((step) => [step.revision.id, step.intent.message]));
        const order = {
          revisions: same.map(({ revision }) => revision),
          by: intent,
          messages,
          isApproval,
          isBulk: true,
        };
        await this.requests.send(repository, order).catch((error: unknown) => failures.set(repository, error));
      }
    });
    await new PQueue({ concurrency: REPOSITORIES_AT_ONCE }).addAll(sendAll).finally(this.release);

    return async (id) => {
      const { revision, isApproval } = this.gathered.get(id) ?? {};
      const now = revision?.repository.find(id);
      if (!revision || !now || !isProposed(now)) return undefined;
      const state = await this.requests.stateOf(now);
      const failure = failures.get(revision.repository);
      const problem = failure === undefined ? state?.problem : messageOf(failure);
      const name = state?.number ? `pull request ${state.number}` : 'its pull request';
      if (isApproval && !state?.approvedBy)
        throw new VerandaError(
          'conflict',
          'not-merged',
          problem ?? 'It changed while it was being approved. Look at it again.',
        );
      if (problem) return `${isApproval ? 'Approved' : 'Proposed'}, but ${name} is held up. ${problem}`;
      if (!state) return undefined;
      return isApproval
        ? `Approved; ${name} waits for ${state.waitsFor.join(', and ') || 'the host'}`
        : `Proposed in ${name}`;
    };
  }

  private gather(revision: Revision, intent: Intent): Revision {
    this.gathered.set(revision.id, { revision, intent, isApproval: true });
    return revision;
  }
}
