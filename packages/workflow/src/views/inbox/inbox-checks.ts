import type { Clock } from '@veranda/store';
import PQueue from 'p-queue';
import { atMost } from '../../basics/promises';
import type { Revision } from '../../catalog/revision';
import type { PolicyDeps } from '../../checks/policies/policies';
import { coverOf, type Waiver, type Waivers } from '../../records/waivers';
import { firstGlance, type InboxStatus } from './inbox-status';

export interface Checked {
  readonly revision: Revision;
  readonly status: InboxStatus;
  readonly pending: boolean;
}

interface Rules {
  readonly waivers: readonly Waiver[];
  /** Their digest. */
  readonly policies: string;
}

interface Entry {
  /** The version, the waivers and the policies that it is about. */
  readonly key: string;
  status?: InboxStatus;
  expiresAt: number;
  checking?: Promise<void> | undefined;
}

/** A render or a build may fail for a passing reason, such as a remote base that cannot be reached. */
const FAILURE_LIFETIME_MS = 60_000;
const ERROR_LIFETIME_MS = 5000;
/** More checks than this would not end within anyone's patience. */
const MOST_AWAITED = 25;

/** Checks open revisions in the background, and keeps each status until its revision, its waivers or a policy changes. */
export class InboxChecks {
  private readonly entries = new Map<string, Entry>();
  /** Few at once, so that a person's save does not wait behind them for a render. */
  private readonly queue = new PQueue({ concurrency: 2 });
  private isClosed = false;

  /** Everyone shares a status, so `inboxStatusOf` must not depend on what its first reader may read. */
  constructor(
    private readonly inboxStatusOf: (revision: Revision) => Promise<InboxStatus>,
    private readonly deps: PolicyDeps & { readonly waivers: Waivers; readonly clock: Clock },
  ) {}

  async statusesOf(revisions: readonly Revision[], patienceMs: number): Promise<Checked[]> {
    const rules = { waivers: await this.deps.waivers.all(), policies: await this.deps.policies.digest() };
    const asked = revisions.map((revision) => ({ revision, entry: this.entryFor(revision, rules) }));
    const checks = asked.flatMap(({ entry }) => entry.checking ?? []);
    if (patienceMs === Number.POSITIVE_INFINITY) await Promise.all(checks);
    else if (checks.length <= MOST_AWAITED) await atMost(patienceMs, Promise.all(checks));
    return asked.map(({ revision, entry: { status } }) => ({
      revision,
      status: status ?? firstGlance(revision),
      pending: !status,
    }));
  }

  /** Forgets the revisions that were published or discarded. */
  keepOnly(open: readonly Revision[]): void {
    const ids = new Set(open.map(({ id }) => id));
    for (const id of this.entries.keys()) if (!ids.has(id)) this.entries.delete(id);
  }

  /** The checks that have not begun are dropped. */
  close(): void {
    this.isClosed = true;
  }

  /** A status that has expired is shown while it is checked again. */
  private entryFor(revision: Revision, { waivers, policies }: Rules): Entry {
    const { id, stored } = revision;
    // Whether a pull request conflicts depends on the branch.
    const branch = stored.foreign && revision.repository.revisions.find((it) => it.stored.onBranch)?.stored.lock.commit;
    const key = [
      stored.lifecycle,
      stored.version,
      branch,
      policies,
      ...coverOf(waivers, id).map((waiver) => waiver.id),
    ].join(' ');
    const known = this.entries.get(id);
    const entry = known?.key === key ? known : { key, expiresAt: 0 };
    this.entries.set(id, entry);
    if (entry.expiresAt <= this.deps.clock.now()) {
      entry.checking ??= this.queue.add(() => this.check(revision, entry), { priority: priorityOf(revision, entry) });
    }
    return entry;
  }

  private async check(revision: Revision, entry: Entry): Promise<void> {
    if (this.isClosed || this.entries.get(revision.id) !== entry) return;
    entry.status = await this.inboxStatusOf(revision);
    entry.expiresAt = this.deps.clock.now() + lifetimeOf(entry.status);
    entry.checking = undefined;
  }
}

/** First what others wait for, then drafts from the newest, and last what has been checked before. */
function priorityOf({ stored }: Revision, { status }: Entry): number {
  if (status) return -1;
  return stored.lifecycle === 'Draft' ? Date.parse(stored.updatedAt) || 0 : Number.MAX_SAFE_INTEGER;
}

function lifetimeOf({ kind, guarded, isError }: InboxStatus): number {
  // A deletion that is proposed again has the same version, and may have another reason.
  if (kind === 'deletion') return 0;
  if (isError) return ERROR_LIFETIME_MS;
  return kind === 'failing' || guarded ? FAILURE_LIFETIME_MS : Number.POSITIVE_INFINITY;
}
