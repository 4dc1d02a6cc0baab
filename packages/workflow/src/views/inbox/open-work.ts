import PQueue from 'p-queue';
import { untaggedIn } from '../../catalog/releases';
import { currentOf, type Revision } from '../../catalog/revision';
import { rememberedUntilChange } from '../../catalog/until-change';
import { type UpstreamDeps, upstreamStatus } from '../../catalog/upstream-status';
import { ownerOf } from '../../files/ownership';

/** Something about a package on the branch that nobody has taken up. */
export interface PackageNotice {
  readonly kind: 'upgrade' | 'moved' | 'untagged';
  readonly revision: Revision;
  readonly summary: string;
}

/** Across all repositories, whoever may see them. */
export interface OpenWork {
  /** Drafts, proposals, proposed deletions and other people's pull requests. */
  readonly open: readonly Revision[];
  readonly notices: readonly PackageNotice[];
}

const surveys = rememberedUntilChange<Promise<OpenWork>>();

/** Finding it takes a look at every package. */
export function openWorkOf(deps: UpstreamDeps): Promise<OpenWork> {
  return surveys(deps.catalog, deps.catalog, () => survey(deps));
}

async function survey(deps: UpstreamDeps): Promise<OpenWork> {
  const { repositories } = deps.catalog;
  const open = repositories.flatMap(({ revisions, foreign }) =>
    [...revisions, ...foreign].filter(({ stored }) => stored.lifecycle !== 'Published'),
  );
  const notices = await new PQueue({ concurrency: 4 }).addAll(
    repositories.map(({ packages }) => async () => {
      // Together, so that git gets their questions in batches.
      const found = await Promise.all([...packages.values()].map((siblings) => upstreamNotices(deps, siblings)));
      return [...found.flat(), ...[...packages.values()].flatMap(untaggedNotices)];
    }),
  );
  return { open, notices: notices.flat() };
}

function untaggedNotices(siblings: readonly Revision[]): PackageNotice[] {
  const untagged = untaggedIn(siblings);
  if (!untagged) return [];
  const { branch, release } = untagged;
  const summary = `Differs from ${release.label}. Last changed by ${branch.stored.updatedBy.name}`;
  return [{ kind: 'untagged', revision: branch, summary }];
}

/** An upgrade waits only while no draft has taken it up. Those of variants are rolled out together, not one by one. */
async function upstreamNotices(deps: UpstreamDeps, siblings: readonly Revision[]): Promise<PackageNotice[]> {
  const revision = currentOf(siblings);
  const ref = revision?.upstreamLock?.ref;
  if (!revision || ref === undefined) return [];
  const { current, newer, moved } = await upstreamStatus(deps, revision);
  const held = current?.label ?? ref;
  if (moved) return [{ kind: 'moved', revision, summary: `The tag of ${held} was moved after this package took it` }];
  if (!newer || ownerOf(revision.kptfile)) return [];
  for (const draft of siblings.filter(({ isPublished }) => !isPublished)) {
    if (draft.upstreamLock && !(await upstreamStatus(deps, draft)).newer) return [];
  }
  const offered = newer.revision?.label ?? newer.ref;
  const summary = newer.ref === ref ? `${offered} has changed` : `${offered} is out; this has ${held}`;
  return [{ kind: 'upgrade', revision, summary }];
}
